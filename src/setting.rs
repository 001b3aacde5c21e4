/// Treats a blank flag or variable as unset, since Compose files and systemd units pass unset ones that way.
pub fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
