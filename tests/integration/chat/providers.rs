//! Setting providers up, and where their keys may go.

use super::*;

/// Cargo sets this for every test, so it can stand for a key.
const VARIABLE: &str = "CARGO_PKG_DESCRIPTION";
const KEY: &str = env!("CARGO_PKG_DESCRIPTION");

fn with_key(draft: ProviderDraft) -> ProviderDraft {
    ProviderDraft { key: KeyDraft::Variable { name: VARIABLE.into() }, ..draft }
}

test_in!(each_adapter: models_are_listed_and_the_key_is_sent_in_its_header);
async fn models_are_listed_and_the_key_is_sent_in_its_header(format: Format) {
    let talk = Talk::asking(format).await;
    talk.update_provider(with_key(talk.model.draft("script"))).await.unwrap();
    let models = talk.list_models("script".into()).await.unwrap();
    assert_eq!(models, [MODEL, "script/quick-mini"]);
    let state = talk.snapshot().chat;
    assert_eq!((&state.providers[0].models, state.default_model.as_deref()), (&models, Some(MODEL)));

    let chat = talk.open_chat("Hello.", [refuse(401, &format!("Incorrect key: {KEY}"))]).await;
    let problem = talk.problem(chat).await;
    let scheme = if matches!(format, Format::Anthropic | Format::Gemini) { "" } else { "Bearer " };
    assert_eq!(talk.model.last().key, Some(format!("{scheme}{KEY}")));
    assert!(!problem.message.contains(KEY) && problem.hint.contains(VARIABLE), "{problem:?}");
}

#[tokio::test]
async fn a_key_follows_neither_a_redirect_nor_a_new_base_url() {
    let (talk, elsewhere) = (Talk::asking(Format::Anthropic).await, Scripted::listen(Format::Anthropic).await);
    talk.update_provider(with_key(talk.model.draft("script"))).await.unwrap();
    let redirect = Step::Raw(307, vec![("location", format!("{}/v1/messages", elsewhere.url))], String::new());
    let chat = talk.open_chat("Hello.", [redirect]).await;
    assert_holds(&talk.problem(chat).await.message, "redirects");
    assert!(elsewhere.seen().is_empty());

    let keep = |model: &Scripted| ProviderDraft { key: KeyDraft::Keep, ..model.draft("script") };
    assert_holds(&talk.update_provider(keep(&elsewhere)).await.unwrap_err().message, "only to the base URL");
    talk.update_provider(keep(&talk.model)).await.unwrap();
    assert_eq!(talk.go_on(chat, [done()]).await.key.as_deref(), Some(KEY));
}

#[tokio::test]
async fn bad_settings_are_refused_and_nothing_is_saved() {
    let app = App::new().await;
    let draft = |name: &str, url: &str, key: KeyDraft| ProviderDraft {
        name: name.into(),
        kind: ProviderKind::OpenaiCompatible,
        base_url: Some(url.into()),
        key,
    };
    let variable = |name: &str| KeyDraft::Variable { name: name.into() };
    app.add_provider(draft("taken", "http://models.invalid", KeyDraft::None)).await.unwrap();
    for (draft, words) in [
        (draft("taken", "https://models.invalid", KeyDraft::None), "already"),
        (draft("a/b", "https://models.invalid", KeyDraft::None), "name"),
        (draft("a", "", KeyDraft::None), "base URL"),
        (draft("a", "https://me:word@models.invalid", KeyDraft::None), "password"),
        (draft("a", "http://models.invalid", variable(VARIABLE)), "plain HTTP"),
        (draft("a", "https://models.invalid", variable("sk-not-a-name")), "environment variable"),
        (draft("a", "https://models.invalid", KeyDraft::Keychain { value: " ".into() }), "empty"),
    ] {
        assert_holds(&app.add_provider(draft).await.unwrap_err().message, words);
    }
    assert_eq!(app.snapshot().chat.providers.len(), 1);
}

#[tokio::test]
async fn a_missing_variable_is_named_and_nothing_is_sent() {
    let talk = Talk::asking(Format::Openai).await;
    let key = KeyDraft::Variable { name: "WICKET_TEST_UNSET".into() };
    talk.update_provider(ProviderDraft { key, ..talk.model.draft("script") }).await.unwrap();
    let problem = talk.problem(talk.open_chat("Hello.", []).await).await;
    assert_holds(&problem.message, "WICKET_TEST_UNSET is not set");
    assert_eq!((problem.kind, talk.model.seen().len()), (ProblemKind::Key, 0));
}

#[tokio::test]
async fn the_default_model_is_the_last_chosen_whose_provider_exists() {
    let talk = Talk::asking(Format::Openai).await;
    talk.model.script([done()]);
    let chat = talk.start_chat(None, Switches::default(), draft("Hello.")).await.unwrap();
    talk.answered(chat.id).await;
    assert_eq!(chat.model, MODEL);

    let command = App::open(&talk.sandbox).await;
    command.add_provider(talk.model.draft("second")).await.unwrap();
    command.choose_model("second/vendor/model".into()).await.unwrap();
    talk.wait_for("the choice", |state| state.chat.default_model.filter(|model| model == "second/vendor/model")).await;
    talk.remove_provider("second".into()).await.unwrap();
    assert_eq!(talk.snapshot().chat.default_model.as_deref(), Some(MODEL));

    talk.remove_provider("script".into()).await.unwrap();
    assert_holds(&talk.send_message(chat.id, draft("More.")).await.unwrap_err().message, "no provider named script");
    let error = talk.start_chat(None, Switches::default(), draft("Hello.")).await.unwrap_err();
    assert_holds(&error.hint.unwrap(), "wicket provider add");
    assert_eq!(talk.messages(chat.id).await.len(), 2);
}

#[tokio::test]
async fn a_saved_key_serves_one_base_url_and_goes_with_its_provider() {
    let (talk, elsewhere) = (Talk::asking(Format::Gemini).await, Scripted::listen(Format::Gemini).await);
    let saved = |model: &Scripted, key: &str| ProviderDraft {
        key: KeyDraft::Keychain { value: key.into() },
        ..model.draft("script")
    };
    let secrets = async || {
        let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM secrets WHERE name LIKE 'provider:%'");
        count.fetch_one(&open_store(&talk.sandbox).await).await.unwrap()
    };
    talk.update_provider(saved(&talk.model, " the-first-key\n")).await.unwrap();
    let chat = talk.chat("Hello.", [done()]).await;
    talk.update_provider(saved(&elsewhere, "the-second-key")).await.unwrap();
    elsewhere.script([done()]);
    talk.retry_turn(chat).await.unwrap();
    talk.answered(chat).await;
    assert_eq!([talk.model.last().key.unwrap(), elsewhere.last().key.unwrap()], ["the-first-key", "the-second-key"]);
    assert!(!json!(talk.snapshot()).to_string().contains("second-key"));
    assert_eq!(secrets().await, 1);
    talk.remove_provider("script".into()).await.unwrap();
    assert_eq!(secrets().await, 0);
}
