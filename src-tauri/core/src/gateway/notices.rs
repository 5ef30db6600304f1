//! Tells apps when their lists change, and when a resource that they subscribe to changes.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;
use wicket_base::Result;

use super::Gateway;
use super::session::{Outbox, Request, Session, SessionKind};
use super::tool_list::ToolList;
use super::wire::{Failure, INVALID_PARAMS, Outgoing, Reply};
use crate::servers::{Instance, Server};

/// Changes are batched for this long, because a starting server causes many in a row.
const DEBOUNCE: Duration = Duration::from_millis(100);
const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
const LISTS: [&str; 3] = ["tools", "prompts", "resources"];

/// A change that concerns apps. Sessions get these instead of the state feed, so that they do not wake for each call.
#[derive(Clone)]
pub(crate) enum Notice {
    /// The lists of tools, prompts or resources may have changed.
    Lists,
    Updated {
        instance: u32,
        uri: String,
    },
    Questions,
}

/// For each instance and URI: the number of apps' subscriptions, and whether the person subscribed before the first.
pub(super) type SubscriberCounts = Mutex<HashMap<(u32, String), (usize, bool)>>;
/// One app's subscriptions, by the URI that the app uses.
pub(super) type AppSubscriptions = Mutex<HashMap<String, Subscription>>;

/// An app's subscription to a resource. Dropping the last one for a resource unsubscribes at its server.
pub(super) struct Subscription {
    gateway: Arc<Gateway>,
    server: Arc<Server>,
    instance: Arc<Instance>,
    uri: String,
}

impl Subscription {
    fn new(gateway: &Arc<Gateway>, server: Arc<Server>, instance: Arc<Instance>, uri: String) -> Self {
        let is_watched_by_person = instance.subscriptions.watched().contains(&uri);
        gateway.subscriber_counts.lock().entry((instance.id, uri.clone())).or_insert((0, is_watched_by_person)).0 += 1;
        Self { gateway: gateway.clone(), server, instance, uri }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let gateway = self.gateway.clone();
        let instance = self.instance.clone();
        let key = (instance.id, self.uri.clone());
        self.gateway.spawn(async move {
            let last = {
                let mut subscriber_counts = gateway.subscriber_counts.lock();
                let left = subscriber_counts.get_mut(&key).map(|(count, _)| {
                    *count -= 1;
                    *count
                });
                if left == Some(0) { subscriber_counts.remove(&key) } else { None }
            };
            if let Some((_, false)) = last
                && let Err(error) = instance.unwatch(&key.1).await
            {
                instance.log.remark(format!("A subscription could not be ended. {error}"));
            }
        });
    }
}

/// One stream of notifications.
struct NotificationStream {
    notices: Receiver<Notice>,
    /// The fingerprints of the lists when the app was last notified, in the order of [`LISTS`].
    fingerprints: Option<[u64; 3]>,
    wanted: [bool; 3],
    shows_views: bool,
    outbox: Outbox,
    /// The parameters that each notification starts from.
    params: Value,
}

impl Session {
    /// Hashes what each list depends on, in the order of [`LISTS`].
    async fn fingerprints(&self, shows_views: bool) -> Result<[u64; 3]> {
        let mut tools = DefaultHasher::new();
        let mut resources = DefaultHasher::new();
        let ToolList { is_search, aliased, for_views } = self.tool_list(shows_views).await?;
        (is_search, aliased.len()).hash(&mut tools);
        for (server, tool) in aliased.iter().chain(for_views.values().flatten()) {
            (server, tool.definition.get()).hash(&mut tools);
        }
        for server in self.undenied_servers().await? {
            if let Some(revision) = server.resource_revision_for(&self.connection.session) {
                revision.hash(&mut resources);
            }
        }
        Ok([tools.finish(), resources.finish(), resources.finish()])
    }

    async fn open_stream(
        &self,
        wanted: [bool; 3],
        shows_views: bool,
        outbox: &Outbox,
        params: Value,
    ) -> NotificationStream {
        let notices = self.gateway.notices.subscribe();
        let fingerprints =
            if self.kind == SessionKind::Reattached { None } else { self.fingerprints(shows_views).await.ok() };
        NotificationStream { notices, fingerprints, wanted, shows_views, outbox: outbox.clone(), params }
    }

    /// Sends a legacy client change notifications from now until the session closes.
    pub async fn announce_changes(self: &Arc<Self>, shows_views: bool) {
        let session = self.clone();
        let stream = self.open_stream([true; 3], shows_views, &self.outbox, json!({})).await;
        self.gateway.spawn(async move {
            session.closed.run_until_cancelled(session.forward_notices(stream, &session.subscribed)).await;
        });
    }

    /// Serves a modern client's `subscriptions/listen`, which ends only when it is cancelled.
    pub async fn listen(&self, request: &Request) -> Reply {
        let filter = &request.params.notifications;
        let watched = AppSubscriptions::default();
        let wanted = LISTS.map(|list| filter[format!("{list}ListChanged")] == true);
        let mut agreed = json!({});
        for (list, _) in LISTS.iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted) {
            agreed[format!("{list}ListChanged")] = true.into();
        }
        if let Some(uris) = filter["resourceSubscriptions"].as_array() {
            let mut accepted = Vec::new();
            for uri in uris {
                if self.subscribe(&watched, uri.as_str().unwrap_or_default()).await.is_ok() {
                    accepted.push(uri.clone());
                }
            }
            agreed["resourceSubscriptions"] = accepted.into();
        }
        let params = json!({"_meta": {SUBSCRIPTION_KEY: request.id}});
        let stream = self.open_stream(wanted, self.shows_views(request), &request.outbox, params.clone()).await;
        self.notify(&stream, "notifications/subscriptions/acknowledged", Some(("notifications", agreed))).await;
        self.forward_notices(stream, &watched).await;
        Ok(params.to_string())
    }

    pub async fn subscribe(&self, watched: &AppSubscriptions, uri: &str) -> Result<(), Failure> {
        let (server, own) = self.locate(uri, false).await?;
        if self.gateway.deps.gate.denies_server(&self.connection, &server.name).await? {
            return Err(Failure::new(INVALID_PARAMS, "A rule denies that server."));
        }
        let masks = &self.gateway.deps.secrets.masks;
        let connection = server.connect_for(&self.connection.session).await.map_err(|error| masks.error(error))?;
        if !connection.client.features().subscriptions {
            return Err(Failure::new(
                INVALID_PARAMS,
                format!("{} does not announce changes to its resources.", server.name),
            ));
        }
        let watch = Subscription::new(&self.gateway, server, connection.run.instance.clone(), own);
        connection.watch(&watch.uri).await.map_err(|error| masks.error(error))?;
        watched.lock().insert(uri.to_owned(), watch);
        Ok(())
    }

    async fn notify(&self, stream: &NotificationStream, method: &str, field: Option<(&str, Value)>) {
        let mut params = stream.params.clone();
        if let Some((key, value)) = field {
            params[key] = value;
        }
        self.send(&stream.outbox, Outgoing::notification(method, params)).await;
    }

    async fn forward_notices(&self, mut stream: NotificationStream, watched: &AppSubscriptions) {
        let deadline = || tokio::time::Instant::now() + DEBOUNCE;
        let mut due = stream.fingerprints.is_none().then(deadline);
        let session = &self.connection.session;
        let mut project = session.project_id();
        loop {
            let notice = tokio::select! {
                // Another project means other instances, and perhaps a server that can now be listed.
                () = session.left(project), if !session.ended.is_cancelled() => {
                    project = session.project_id();
                    Some(Notice::Lists)
                }
                notice = stream.notices.recv() => Some(notice.unwrap_or(Notice::Lists)),
                () = tokio::time::sleep_until(due.unwrap_or_else(deadline)), if due.is_some() => None,
            };
            match notice {
                Some(Notice::Lists) => due = due.or_else(|| Some(deadline())),
                Some(Notice::Updated { instance, uri }) => {
                    self.notify_of_update(&stream, watched, instance, &uri).await
                }
                Some(Notice::Questions) => {}
                None => {
                    due = None;
                    self.list_new_servers();
                    let Ok(current) = self.fingerprints(stream.shows_views).await else { continue };
                    let before = stream.fingerprints.replace(current);
                    for (index, list) in LISTS.iter().enumerate() {
                        if stream.wanted[index] && before.is_none_or(|before| before[index] != current[index]) {
                            self.notify(&stream, &format!("notifications/{list}/list_changed"), None).await;
                        }
                    }
                }
            }
        }
    }

    async fn notify_of_update(
        &self,
        stream: &NotificationStream,
        watched: &AppSubscriptions,
        instance: u32,
        uri: &str,
    ) {
        let known_as: Vec<(String, String)> = watched
            .lock()
            .iter()
            .filter(|(_, watch)| watch.instance.id == instance && watch.uri == uri && self.sees(&watch.server))
            .map(|(known_as, watch)| (watch.server.name.clone(), known_as.clone()))
            .collect();
        for (server, uri) in known_as {
            if self.gateway.deps.gate.denies_server(&self.connection, &server).await == Ok(false) {
                self.notify(stream, "notifications/resources/updated", Some(("uri", uri.into()))).await;
            }
        }
    }
}
