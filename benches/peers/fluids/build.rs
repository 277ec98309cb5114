//! Compiles LiquidFun from the sources in its crate.

use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let output =
        Command::new(std::env::var("CARGO")?).args(["metadata", "--format-version", "1"]).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "libliquidfun-sys");
    let manifest = package
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("LiquidFun's crate is missing")?;
    let root = Path::new(manifest).with_file_name("box2d");

    let mut build = cc::Build::new();
    build
        .cpp(true)
        .warnings(false)
        .define("NDEBUG", None)
        .include(root.join("include"))
        .include(root.join("src"));
    for folder in ["collision", "common", "dynamics", "particle"] {
        let paths = std::fs::read_dir(root.join("src").join(folder))?.flatten().map(|entry| entry.path());
        build.files(paths.filter(|path| path.extension().is_some_and(|extension| extension == "cpp")));
    }
    build.file("src/liquidfun.cpp").compile("liquidfun");
    println!("cargo:rerun-if-changed=src/liquidfun.cpp");
    Ok(())
}
