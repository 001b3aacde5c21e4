//! Settings, as flags and variables give them.

/// One that is blank counts as not set, as a compose file or a unit passes it so.
pub fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
