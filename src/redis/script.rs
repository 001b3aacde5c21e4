use std::sync::LazyLock;

pub struct Script {
    pub source: String,
    pub sha: String,
}

impl Script {
    pub fn new(source: &str) -> Self {
        let source = source.replace("--[[ group.lua ]]", include_str!("../../lua/group.lua"));
        Self { sha: redis::Script::new(&source).get_hash().into(), source }
    }
}

macro_rules! scripts {
    ($($name:ident = $file:literal;)+) => {$(
        pub static $name: LazyLock<Script> =
            LazyLock::new(|| Script::new(include_str!(concat!("../../lua/", $file))));
    )+};
}

scripts! {
    ABOVE = "above.lua";
    APPLY = "apply.lua";

    INSTALL = "install.lua";
    LEADERS = "leaders.lua";
    PROBE = "probe.lua";
    RANGES = "ranges.lua";
    STAGE = "stage.lua";
    STAMP = "stamp.lua";
    SWAP = "swap.lua";
    TOP = "top.lua";
}
