//! Takes other categories out of an answer to a holder who is limited to some.
//!
//! Lists are narrowed as they are read. But what they hold can still name another category: a shared plan, a
//! recipe's users, a rule, a refusal. Masking the finished JSON covers those, and fields that are added later.

use serde_json::{Map, Value};

use super::{Rights, rights::other_category};

/// Stands for any category that is not the holder's. No real id has this character.
const OTHER: &str = "*";
/// The fields whose keys are the shop's own words, such as an attribute named `category`.
const FREE_FORM: [&str; 6] = ["attributes", "options", "fields", "facets", "file", "markets"];

impl Rights {
    /// Returns whether it altered anything.
    pub fn mask(&self, value: &mut Value) -> bool {
        match value {
            _ if self.categories.is_none() => false,
            Value::Object(fields) => self.mask_object(fields),
            Value::Array(items) => {
                let count = items.len();
                items.retain(|item| item["category"].as_str().is_none_or(|id| self.has(id)));
                items.iter_mut().fold(false, |masked, item| self.mask(item) | masked)
                    || items.len() < count
            }
            _ => false,
        }
    }

    fn mask_object(&self, fields: &mut Map<String, Value>) -> bool {
        let is_of_category = fields.get("kind").is_some_and(|kind| kind == "category");
        let (is_copy, mut masked) = (fields.get("op").is_some_and(|op| op == "copy"), false);
        for (name, field) in
            fields.iter_mut().filter(|(name, _)| !FREE_FORM.contains(&name.as_str()))
        {
            masked |= match (name.as_str(), field) {
                ("category" | "in_category" | "like", Value::String(id)) => self.mask_id(id),
                ("from", Value::String(id)) if is_copy => self.mask_id(id),
                ("id", Value::String(id)) if is_of_category => self.mask_id(id),
                ("categories", Value::Array(ids)) if ids.iter().all(Value::is_string) => {
                    let others = ids
                        .extract_if(.., |id| id.as_str().is_some_and(|id| !self.has(id)))
                        .count();
                    ids.extend((others > 0).then(|| OTHER.into()));
                    others > 0
                }
                // History keeps these as the text that was hashed.
                ("request" | "member_rule", Value::String(text)) => {
                    let mut json = serde_json::from_str(text).unwrap_or_default();
                    self.mask(&mut json).then(|| *text = json.to_string()).is_some()
                }
                (_, field) => self.mask(field),
            };
        }

        // A refusal's words repeat its facts, and an `error` repeats its `problem`.
        if masked && fields.contains_key("detail") {
            fields.retain(|name, _| ["status", "title", "code"].contains(&name.as_str()));
            fields.insert("detail".into(), other_category().detail.into());
            fields.insert("cause".into(), "other_category".into());
        }
        if let Some(detail) =
            fields.get("problem").and_then(|it| it.get("detail")).filter(|_| masked).cloned()
        {
            fields.entry("error").and_modify(|error| *error = detail);
        }
        masked
    }

    fn mask_id(&self, id: &mut String) -> bool {
        (!self.has(&*id)).then(|| *id = OTHER.into()).is_some()
    }
}
