//! The `rowshunt` command.

fn main() -> std::process::ExitCode {
    rowshunt::cli::main()
}
