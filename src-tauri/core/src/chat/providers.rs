//! Manages the model providers that a person has set up: their addresses, keys and models.

use std::time::Duration;

use url::Url;
use wicket_base::links::is_secure;
use wicket_base::text::free_name;
use wicket_base::{Error, Result, json};
use wicket_models::problem::{Problem, ProblemKind};
use wicket_models::provider::Endpoint;
use wicket_models::provider::settings::{KeySource, Provider, ProviderKind};

use super::changes::ChatChange;
use super::types::providers::{KeyDraft, ProviderDraft};
use super::{Chats, store};

/// The name, kind and default address of each local model server that Wicket looks for.
const LOCAL_PROGRAMS: [(&str, ProviderKind, &str); 3] = [
    ("ollama", ProviderKind::Ollama, "http://127.0.0.1:11434"),
    ("lm-studio", ProviderKind::OpenaiCompatible, "http://127.0.0.1:1234/v1"),
    ("llama.cpp", ProviderKind::OpenaiCompatible, "http://127.0.0.1:8080/v1"),
];
const LOCAL_TIMEOUT: Duration = Duration::from_secs(3);
/// The domains under which Azure serves OpenAI's API.
const AZURE_DOMAINS: [&str; 8] = [
    ".openai.azure.com",
    ".openai.azure.us",
    ".openai.azure.cn",
    ".cognitiveservices.azure.com",
    ".cognitiveservices.azure.us",
    ".cognitiveservices.azure.cn",
    ".services.ai.azure.com",
    ".api.cognitive.microsoft.com",
];
const MAX_NAME: usize = 64;
const MAX_MODELS: usize = 2_000;

impl Chats {
    /// Adds a provider without contacting it.
    pub async fn add_provider(&self, draft: ProviderDraft) -> Result<()> {
        self.save_provider(draft, false).await
    }

    /// Changes the provider that has the draft's name.
    pub async fn update_provider(&self, draft: ProviderDraft) -> Result<()> {
        self.save_provider(draft, true).await
    }

    /// Probes the usual local ports of Ollama, LM Studio and llama.cpp. It saves nothing.
    pub async fn find_local_providers(&self) -> Result<Vec<Provider>> {
        self.find_providers(&LOCAL_PROGRAMS).await
    }

    pub async fn remove_provider(&self, name: String) -> Result<()> {
        let _editing = self.deps.home.lock("providers").await?;
        let provider = self.provider(&name).await?;
        store::remove_provider(&self.deps.db, &name).await?;
        self.publish_providers().await?;
        self.forget_key(&provider).await
    }

    /// Asks the provider for its models, and stores the list.
    pub async fn list_models(&self, provider: String) -> Result<Vec<String>> {
        let provider = self.with_models(self.provider(&provider).await?).await?;
        store::put_models(&self.deps.db, &provider).await?;
        self.publish_providers().await?;
        Ok(provider.models)
    }

    /// Makes `model` the default for new chats.
    pub async fn choose_model(&self, model: String) -> Result<()> {
        store::choose_model(&self.deps.db, &self.resolve(&model).await?.0.name, &model).await?;
        self.publish_providers().await
    }

    /// Adds a provider, or with `replaces` changes the one of that name.
    async fn save_provider(&self, draft: ProviderDraft, replaces: bool) -> Result<()> {
        let ProviderDraft { name, kind, base_url, key } = draft;
        check_name(&name)?;
        let url = normal_url(kind, base_url.as_deref())?;
        let _editing = self.deps.home.lock("providers").await?;
        let old = match (self.provider(&name).await, replaces) {
            (Ok(_), false) => {
                return Err(
                    Error::invalid(format!("There is a provider named {name} already.")).hint("Choose another name.")
                );
            }
            (old, true) => Some(old?),
            (Err(_), false) => None,
        };
        let base_url = url.as_str().trim_end_matches('/').to_owned();
        let unmoved = old.as_ref().filter(|old| old.base_url == base_url);
        let source = match &key {
            KeyDraft::None => KeySource::None,
            KeyDraft::Keychain { .. } => KeySource::Keychain,
            KeyDraft::Variable { name } => KeySource::Variable { name: variable_name(name)? },
            KeyDraft::Keep if old.as_ref().is_none_or(|old| old.key == KeySource::None) => KeySource::None,
            KeyDraft::Keep => unmoved.map(|old| old.key.clone()).ok_or_else(|| {
                Error::invalid("A key is sent only to the base URL that it was given for.").hint("Give the key again.")
            })?,
        };
        check_secure(&source, &url)?;
        let models = unmoved.filter(|old| old.kind == kind).map(|old| old.models.clone()).unwrap_or_default();
        let provider = Provider { name, kind, base_url, key: source, models };
        if let KeyDraft::Keychain { value } = &key {
            self.deps.secrets.set(&secret_name(&provider), plain_key(value)?).await?;
        }
        store::put_provider(&self.deps.db, &provider).await?;
        self.publish_providers().await?;
        match old.filter(|old| provider.key != KeySource::Keychain || old.base_url != provider.base_url) {
            Some(old) => self.forget_key(&old).await,
            None => Ok(()),
        }
    }

    async fn forget_key(&self, provider: &Provider) -> Result<()> {
        if provider.key == KeySource::Keychain {
            self.deps.secrets.remove(&secret_name(provider)).await.map_err(|error| Error {
                message: format!("The change was made, but the old key is still in the keychain. {error}"),
                ..error
            })?;
        }
        Ok(())
    }

    async fn provider(&self, name: &str) -> Result<Provider> {
        let (providers, _) = store::providers(&self.deps.db).await?;
        providers.into_iter().find(|provider| provider.name == name).ok_or_else(|| {
            Error::invalid(format!("There is no provider named {name}."))
                .hint("Add it, or pick a model of another provider.")
        })
    }

    /// Splits `PROVIDER/MODEL`, and looks the provider up.
    pub(super) async fn resolve<'a>(&self, model: &'a str) -> Result<(Provider, &'a str)> {
        let (provider, name) = model.split_once('/').filter(|(_, name)| !name.trim().is_empty()).ok_or_else(|| {
            Error::invalid(format!("{model} does not name a provider and a model.")).hint("Write it as PROVIDER/MODEL.")
        })?;
        Ok((self.provider(provider).await?, name))
    }

    /// Reads the provider's key, and returns an endpoint that can send requests.
    pub(super) async fn endpoint(&self, provider: Provider) -> Result<Endpoint, Problem> {
        let base_url = normal_url(provider.kind, Some(&provider.base_url))?;
        let unusable = |error: Error| Problem::of(ProblemKind::Key, error);
        check_secure(&provider.key, &base_url).map_err(unusable)?;
        let key = match &provider.key {
            KeySource::None => None,
            KeySource::Keychain => {
                let key = self.deps.secrets.get(&secret_name(&provider)).await.map_err(unusable)?;
                let message = format!("The keychain has no key for {}.", provider.name);
                Some(key.ok_or_else(|| Problem::new(ProblemKind::Key, message, "Give the key again."))?)
            }
            KeySource::Variable { name } => {
                let key = self.deps.environment.variable(name).await.map(|key| key.trim().to_owned());
                let message = format!("{name} is not set, and {} takes its key from there.", provider.name);
                let missing =
                    || Problem::new(ProblemKind::Key, message, "Set it and start Wicket again, or save a key.");
                let key = key.filter(|key| !key.is_empty()).ok_or_else(missing)?;
                self.deps.secrets.conceal(name, &key);
                Some(key)
            }
        };
        Ok(Endpoint { masks: self.deps.secrets.masks.clone(), provider, base_url, key, facts: Default::default() })
    }

    async fn with_models(&self, provider: Provider) -> Result<Provider> {
        let endpoint = self.endpoint(provider).await?;
        let names = endpoint.models().await?;
        let models = names.iter().take(MAX_MODELS).map(|model| format!("{}/{model}", endpoint.provider.name)).collect();
        Ok(Provider { models, ..endpoint.provider })
    }

    /// Returns those of `programs` that answer and are not set up yet.
    pub(crate) async fn find_providers(&self, programs: &[(&str, ProviderKind, &str)]) -> Result<Vec<Provider>> {
        let (known, _) = store::providers(&self.deps.db).await?;
        let mut asked = Vec::new();
        for (name, kind, base_url) in programs {
            if known.iter().any(|known| known.base_url.replace("//localhost:", "//127.0.0.1:") == *base_url) {
                continue;
            }
            let name = free_name(name, |name| known.iter().all(|known| known.name != name));
            let provider =
                Provider { name, kind: *kind, base_url: (*base_url).into(), key: KeySource::None, models: Vec::new() };
            asked.push(tokio::time::timeout(LOCAL_TIMEOUT, self.with_models(provider)));
        }
        Ok(futures::future::join_all(asked).await.into_iter().flatten().flatten().collect())
    }

    /// Returns the model last chosen, or else the first that the first provider lists.
    pub(super) async fn default_model(&self) -> Result<String> {
        let (providers, chosen) = store::providers(&self.deps.db).await?;
        let first = providers.first().ok_or_else(|| {
            Error::invalid("No model provider is set up.")
                .hint("Add one in the chat pane, or with `wicket provider add`.")
        })?;
        match chosen {
            Some(model) => Ok(model),
            None => self.list_models(first.name.clone()).await?.into_iter().next().ok_or_else(|| {
                Error::invalid(format!("{} lists no models.", first.name)).hint("Name one, as PROVIDER/MODEL.")
            }),
        }
    }

    pub(crate) async fn publish_providers(&self) -> Result<()> {
        let (providers, default_model) = store::providers(&self.deps.db).await?;
        self.publish(ChatChange::Providers { providers, default_model });
        Ok(())
    }
}

/// Names the secret that holds a provider's key. The name includes a hash of the URL, so that no edit, race or crash
/// can pair a key with another address.
fn secret_name(provider: &Provider) -> String {
    format!("provider:{}:{}", provider.name, &json::hash(&provider.base_url)[..16])
}

fn check_name(name: &str) -> Result<()> {
    if (1..=MAX_NAME).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) {
        return Ok(());
    }
    Err(Error::invalid("That name cannot be used for a provider.")
        .hint("Use up to 64 letters, digits, dots, dashes and underscores."))
}

fn check_secure(key: &KeySource, url: &Url) -> Result<()> {
    if *key == KeySource::None || is_secure(url) {
        return Ok(());
    }
    Err(Error::invalid("A key is never sent over plain HTTP to another computer.").hint("Use an https URL, or no key."))
}

/// Checks a variable's name. The error does not quote it, because it may be a key in the wrong field.
fn variable_name(name: &str) -> Result<String> {
    let name = name.trim();
    if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Ok(name.to_owned());
    }
    Err(Error::invalid("That is not the name of an environment variable.")
        .hint("Give a name such as OPENAI_API_KEY, not the key."))
}

fn plain_key(value: &str) -> Result<&str> {
    Some(value.trim()).filter(|key| !key.is_empty() && key.chars().all(|c| c.is_ascii_graphic())).ok_or_else(|| {
        Error::invalid("The key is empty, or has spaces or characters that no key has.").hint("Copy it again.")
    })
}

/// Normalizes a base URL. Services document theirs both with and without the API version, so both are accepted.
fn normal_url(kind: ProviderKind, text: Option<&str>) -> Result<Url> {
    let text = match (text.map(str::trim).filter(|text| !text.is_empty()), kind) {
        (Some(text), _) => text,
        (None, ProviderKind::Anthropic) => "https://api.anthropic.com",
        (None, ProviderKind::Openai) => "https://api.openai.com",
        (None, ProviderKind::Gemini) => "https://generativelanguage.googleapis.com",
        (None, ProviderKind::Ollama) => LOCAL_PROGRAMS[0].2,
        (None, ProviderKind::OpenaiCompatible) => "",
    };
    let example = "Give one such as http://localhost:8080/v1.";
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| Error::invalid("The provider needs an http or https base URL.").hint(example))?;
    let is_azure = kind == ProviderKind::Openai
        && url.host_str().is_some_and(|host| AZURE_DOMAINS.iter().any(|domain| host.ends_with(domain)));
    // Azure's portal shows URLs with a dated version, which its v1 API does not need.
    if is_azure && url.query_pairs().all(|(key, _)| key == "api-version") {
        url.set_query(None);
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err(Error::invalid("A base URL cannot hold a password, a query or a fragment.").hint(example));
    }
    let path = url.path().trim_end_matches('/');
    let path = path.trim_end_matches("/chat/completions").trim_end_matches("/responses").to_owned();
    let has_version = path.rsplit('/').next().is_some_and(|last| last.starts_with("v1"));
    url.set_path(&match kind {
        ProviderKind::Anthropic if !has_version => format!("{path}/v1"),
        ProviderKind::Gemini if !has_version => format!("{path}/v1beta"),
        ProviderKind::Openai if is_azure => {
            // Only a Foundry project has a path of its own before the API's.
            let project = path.split("/openai/").next().filter(|start| start.starts_with("/api/projects/"));
            format!("{}/openai/v1", project.unwrap_or_default())
        }
        ProviderKind::Openai | ProviderKind::OpenaiCompatible if path.is_empty() => "/v1".into(),
        ProviderKind::Ollama => path.trim_end_matches("/v1").trim_end_matches("/api").into(),
        _ => path,
    });
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_url_is_taken_with_or_without_its_version() {
        for (kind, given, normal) in [
            (ProviderKind::Anthropic, "https://a.test/anthropic/", "https://a.test/anthropic/v1"),
            (ProviderKind::Gemini, "https://a.test", "https://a.test/v1beta"),
            (ProviderKind::OpenaiCompatible, "https://a.test/", "https://a.test/v1"),
            (ProviderKind::OpenaiCompatible, "https://a.test/v1beta/openai/", "https://a.test/v1beta/openai"),
            (ProviderKind::Ollama, "https://a.test/v1", "https://a.test/"),
        ] {
            assert_eq!(normal_url(kind, Some(given)).unwrap().as_str(), normal);
            assert_eq!(normal_url(kind, Some(normal)).unwrap().as_str(), normal);
        }
    }
}
