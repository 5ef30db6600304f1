//! Gives the main thread on Windows the 8 MiB of stack that it has elsewhere. A debug build overflows the usual 1 MiB.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return;
    }
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc") {
        println!("cargo:rustc-link-arg-bins=/STACK:8388608");
    } else {
        // With its sections on page boundaries, Wine maps the program and need not copy it at every start.
        println!("cargo:rustc-link-arg-bins=-Wl,--stack=8388608,--file-alignment=4096");
    }
}
