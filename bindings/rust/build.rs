//! Compiles the C library into the crate.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // `c/` holds links to the repository's folders, which `cargo package` follows. A checkout on
    // Windows may have no links.
    let root = ["c", "../.."]
        .into_iter()
        .map(Path::new)
        .find(|root| root.join("src").is_dir())
        .expect("the C sources are in c/src");
    let (src, include) = (root.join("src"), root.join("include"));
    println!("cargo:rerun-if-changed={}", src.display());
    println!("cargo:rerun-if-changed={}", include.display());

    // One unit compiles several times as fast as its files do one by one.
    let unit = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("libsampler.c");
    let mut includes = Vec::new();
    for folder in names_in(&src)? {
        list_sources(&src, &folder, &mut includes)?;
    }
    fs::write(&unit, includes.concat())?;

    cc::Build::new()
        .file(unit)
        .includes([src, include])
        .define("SMP_INTERNAL", "static")
        .flag_if_supported("-std:c11")
        .flag_if_supported("-fno-fast-math")
        .warnings(false)
        .compile("sampler");
    Ok(())
}

/// Adds an `#include` for each C file at or under `path`, but for those that need Jansson.
fn list_sources(src: &Path, path: &str, includes: &mut Vec<String>) -> io::Result<()> {
    let needs_jansson = path.starts_with("json/") && !path.starts_with("json/tokenizer");
    if src.join(path).is_dir() {
        for name in names_in(&src.join(path))? {
            list_sources(src, &format!("{path}/{name}"), includes)?;
        }
    } else if path.ends_with(".c") && !needs_jansson {
        includes.push(format!("#include \"{path}\"\n"));
    }
    Ok(())
}

/// Sorted, so that every build is the same.
fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
