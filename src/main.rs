use std::process::ExitCode;

fn main() -> ExitCode {
    endcap::cli::main()
}
