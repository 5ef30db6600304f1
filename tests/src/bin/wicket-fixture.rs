//! The misbehaving stdio server that the integration tests start.

#[tokio::main(flavor = "current_thread")]
async fn main() {
    wicket_tests::fixture::stdio::serve().await
}
