//! Tauri's build step, and a rebuild whenever the embedded page changes.

use std::path::Path;

fn main() {
    assert!(
        Path::new("../ui/dist/index.html").exists(),
        "The window's page has not been built. Run `npm run build` in ui/, or use scripts/run."
    );
    // Tauri tracks the files that it embedded, but would miss new ones.
    println!("cargo:rerun-if-changed=../ui/dist");
    tauri_build::build();
}
