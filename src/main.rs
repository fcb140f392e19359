//! The `logtriage` command.

/// Events and stack traces are many small strings, on which the system's allocator spends a quarter
/// of a scan.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    logtriage::main()
}
