fn main() -> std::process::ExitCode {
    kheplab::main()
}
