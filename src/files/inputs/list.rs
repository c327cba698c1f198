//! A job's paths, with each folder replaced by the files in it.

use std::io;
use std::path::{self, Component, Path, PathBuf};

use super::folder;
use super::input::{Input, STANDARD_INPUT, name_of, parse_folder, size_of_file};
use crate::files::error::{Error, cannot};
use crate::value::is_same_name;

pub(crate) struct Inputs {
    /// There is at least one.
    pub(crate) files: Vec<Input>,
    /// The folders that the job names.
    pub(crate) folders: Vec<PathBuf>,
    /// The keys of all files' `key=value` folders.
    pub(crate) keys: Vec<String>,
}

impl Inputs {
    pub(crate) fn list(paths: &[PathBuf]) -> Result<Inputs, Error> {
        let mut inputs = Inputs { files: Vec::new(), folders: Vec::new(), keys: Vec::new() };
        let absolute: Vec<_> = paths.iter().map(|path| absolute(path)).collect::<Result<_, _>>()?;
        let root = match &absolute[..] {
            [only] if paths[0].is_dir() => only,
            all => common_root(all),
        };
        for (path, absolute) in paths.iter().zip(&absolute) {
            let relative = absolute.strip_prefix(root).unwrap_or(absolute).to_owned();
            if path != STANDARD_INPUT && path.is_dir() {
                folder::add_files(path, &relative, &mut inputs.files)?;
                inputs.folders.push(path.clone());
            } else {
                inputs.files.push(Input {
                    path: path.clone(),
                    relative,
                    size: size_of_file(path)?,
                });
            }
        }
        for (key, _) in inputs.files.iter().flat_map(Input::partition) {
            if !inputs.keys.iter().any(|known| is_same_name(known, &key)) {
                inputs.keys.push(key);
            }
        }
        Ok(inputs)
    }

    /// One input that is no file, and only has a name.
    pub(crate) fn stream(name: &Path) -> Inputs {
        let relative = name.file_name().unwrap_or(STANDARD_INPUT.as_ref()).into();
        let files = vec![Input { path: name.to_owned(), relative, size: None }];
        Inputs { files, folders: Vec::new(), keys: Vec::new() }
    }
}

/// The path from the root, without `..`. Links are not followed, as their names may be `key=value`.
fn absolute(path: &Path) -> io::Result<PathBuf> {
    let whole = path::absolute(path).map_err(|error| cannot("read", name_of(path), error))?;
    Ok(whole.components().fold(PathBuf::new(), |mut path, component| {
        match component {
            Component::ParentDir => _ = path.pop(),
            other => path.push(other),
        }
        path
    }))
}

/// The innermost folder above all the paths that is no `key=value` folder.
fn common_root(paths: &[PathBuf]) -> &Path {
    let holds_all = |folder: &&Path| {
        folder.file_name().and_then(parse_folder).is_none()
            && paths.iter().all(|path| path != folder && path.starts_with(folder))
    };
    paths[0].ancestors().find(holds_all).unwrap_or(Path::new(""))
}
