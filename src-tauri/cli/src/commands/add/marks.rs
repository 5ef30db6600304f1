//! `--secret` and `--plain`: which of a new server's values go to the keychain.

use clap::Args;
use wicket_core::api::{Launch, LaunchReview, Slot};

use crate::exit::{Result, Stop};

#[derive(Args)]
#[command(next_help_heading = "Secrets")]
pub struct Marks {
    /// Move this value to the keychain, although it does not look like a credential
    #[arg(long, value_name = "KEY")]
    secret: Vec<String>,
    /// Leave this value in mcp.json, although it looks like a credential
    #[arg(long, value_name = "KEY")]
    plain: Vec<String>,
}

impl Marks {
    pub fn choose(&self, review: &LaunchReview) -> Result<Vec<Slot>> {
        let slot_keys = slot_keys(&review.launch);
        let secret = named(&slot_keys, "--secret", &self.secret)?;
        let plain = named(&slot_keys, "--plain", &self.plain)?;
        if let Some((key, _)) = slot_keys.iter().find(|(_, slot)| secret.contains(slot) && plain.contains(slot)) {
            return Err(Stop::usage(format!("{key} is marked both --secret and --plain.")).hint("Keep one of them."));
        }
        Ok(review.credentials.iter().cloned().chain(secret).filter(|slot| !plain.contains(slot)).collect())
    }
}

/// Returns the key by which `--plain` names each of these slots.
pub fn keys(launch: &Launch, slots: &[Slot]) -> Vec<String> {
    let slot_keys = slot_keys(launch);
    slots.iter().filter_map(|slot| Some(slot_keys.iter().find(|(_, named)| named == slot)?.0.clone())).collect()
}

fn named(slot_keys: &[(String, Slot)], flag: &str, keys: &[String]) -> Result<Vec<Slot>> {
    let mut slots = Vec::new();
    for key in keys {
        let is_named = |(name, slot): &&(String, Slot)| {
            name == key || (matches!(slot, Slot::Header { .. }) && name.eq_ignore_ascii_case(key))
        };
        let before = slots.len();
        slots.extend(slot_keys.iter().filter(is_named).map(|(_, slot)| slot.clone()));
        if slots.len() == before {
            // The error does not repeat the key, because people sometimes pass the secret itself to this flag.
            let known: Vec<_> = slot_keys.iter().map(|(name, _)| name.as_str()).collect();
            let hint = match known[..] {
                [] => "Give the value with -e KEY=VALUE first.".to_owned(),
                _ => format!("It takes one of: {}.", known.join(", ")),
            };
            return Err(Stop::usage(format!("{flag} names no value of this server.")).hint(hint));
        }
    }
    Ok(slots)
}

/// Lists every key that names a value of the launch. An argument may have two keys: its option's name, and its number.
fn slot_keys(launch: &Launch) -> Vec<(String, Slot)> {
    match launch {
        Launch::Stdio(program) => {
            let mut slot_keys: Vec<_> =
                program.env.keys().map(|name| (name.clone(), Slot::Env { name: name.clone() })).collect();
            let mut option = None;
            for (index, word) in program.args.iter().enumerate() {
                let own = word.strip_prefix("--");
                let name = own.map_or(option, |own| own.split_once('=').map(|(name, _)| name));
                let names = name.map(str::to_owned).into_iter().chain([format!("argument{}", index + 1)]);
                slot_keys.extend(names.map(|name| (name, Slot::Argument { index })));
                option = own.filter(|own| !own.is_empty() && !own.contains('='));
            }
            slot_keys
        }
        Launch::Http(remote) => {
            let headers = remote.headers.keys().map(|name| (name.clone(), Slot::Header { name: name.clone() }));
            headers.chain([("url".to_owned(), Slot::Url)]).collect()
        }
    }
}
