//! What Wicket does when things go wrong around it.
