fn main() {
    // The stages recurse as deep as the source nests, and the default stack has one megabyte.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
        // They tell `cargo xtask wasm` which code takes which function's address.
        println!("cargo::rustc-link-arg=--emit-relocs");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
