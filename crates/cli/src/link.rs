//! The playground's links: `#v1.` and the base64url of raw-deflated JSON, or `#example=NAME`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use include_dir::{Dir, include_dir};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use scoplab_pipeline::{Input, Options, Session, TextFile};
use serde::Deserialize;
use serde_json::{Value, json};

const VERSION: u64 = 1;
const MAX_INFLATED_BYTES: usize = 1 << 20;
const DAMAGED: &str = "this link is damaged or cut short; check that all of it was copied";

/// What a link holds besides is about the page's views.
#[derive(Deserialize)]
struct Workspace {
    files: Vec<TextFile>,
    #[serde(default)]
    options: Options,
}

pub fn encode(session: &Session, include_directories: &[String], base: &str) -> Result<String> {
    let (mut options, defaults) = (json!(session.input().options), json!(Options::default()));
    if let Value::Object(options) = &mut options {
        options.retain(|name, value| defaults[name] != *value);
    }
    let json =
        json!({ "files": portable_files(session, include_directories)?, "options": options });
    let json = json.to_string();
    ensure!(
        json.len() <= MAX_INFLATED_BYTES,
        "these files are too large for a link, which holds 1 MiB"
    );
    let payload = URL_SAFE_NO_PAD.encode(compress_to_vec(json.as_bytes(), 9));
    let base = base.split_once('#').map_or(base, |(address, _)| address);
    Ok(format!("{base}#v{VERSION}.{payload}"))
}

/// The files and the headers that they include, named as an `#include` would name them.
fn portable_files(session: &Session, include_directories: &[String]) -> Result<Vec<TextFile>> {
    let given = &session.input().files;
    let units = given.iter().filter(|file| !file.is_header());
    let homes = units.filter_map(|file| Path::new(&file.name).parent());
    let folders: Vec<&Path> = homes.chain(include_directories.iter().map(Path::new)).collect();
    let mut files: Vec<TextFile> = Vec::new();
    for TextFile { name, text } in given.iter().cloned().chain(session.files_read()) {
        let relative =
            folders.iter().filter_map(|folder| Path::new(&name).strip_prefix(folder).ok());
        let shortest = relative.min_by_key(|path| path.as_os_str().len());
        let name = match shortest.and_then(Path::to_str).unwrap_or(&name) {
            "<stdin>" => "input.c",
            name => name,
        };
        match files.iter().find(|file| file.name == name) {
            Some(other) => ensure!(other.text == text, "a link cannot hold two files named {name}"),
            None => files.push(TextFile::new(name, text)),
        }
    }
    Ok(files)
}

/// The part after `#`, if the text is a link.
pub fn fragment(text: &str) -> Option<&str> {
    let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
    (address.contains("://") || address.is_empty()).then_some(fragment)
}

pub fn decode(fragment: &str) -> Result<Input> {
    if let Some(name) = fragment.strip_prefix("example=") {
        return example(name.split('&').next().unwrap_or_default());
    }
    let (version, payload) =
        fragment.strip_prefix('v').and_then(|it| it.split_once('.')).context(DAMAGED)?;
    match version.parse::<u64>() {
        Ok(VERSION) => {}
        Ok(2..) => bail!("this link was made by a newer version of scoplab"),
        _ => bail!(DAMAGED),
    }
    let deflated = URL_SAFE_NO_PAD.decode(payload.trim_end()).ok().context(DAMAGED)?;
    let json = match decompress_to_vec_with_limit(&deflated, MAX_INFLATED_BYTES) {
        Ok(json) => json,
        Err(error) if error.status == TINFLStatus::HasMoreOutput => {
            bail!("this link is too large to open: it unpacks to more than 1 MiB")
        }
        Err(_) => bail!(DAMAGED),
    };
    let Workspace { files, options } = serde_json::from_slice(&json).context(DAMAGED)?;
    ensure!(!files.is_empty(), DAMAGED);
    Ok(Input { files, options })
}

fn example(name: &str) -> Result<Input> {
    static GALLERY: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../web/src/learn/examples");
    let read = |file: &str| GALLERY.get_file(file)?.contents_utf8();
    let file = format!("{name}.c");
    let text =
        read(&file).with_context(|| format!("this link names an unknown example, `{name}`"))?;
    let mut options: BTreeMap<String, Options> =
        serde_json::from_str(read("options.json").unwrap_or("{}"))?;
    Ok(Input {
        files: vec![TextFile::new(file, text)],
        options: options.remove(name).unwrap_or_default(),
    })
}
