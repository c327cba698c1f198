//! A folder of its own for each test, and the command run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// The command, or a script that runs it under an emulator.
pub const ROWSHUNT: &str = match option_env!("ROWSHUNT_WRAPPER") {
    Some(wrapper) => wrapper,
    None => env!("CARGO_BIN_EXE_rowshunt"),
};

pub struct Scratch(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Scratch {
        let scratch = Scratch::new();
        scratch.write(name, content);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The names in a folder, hidden ones too, apart from the manifest. A missing folder has none.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name != ".rowshunt-outputs");
        names.sort();
        names
    }

    /// The paths of all files in and below a folder.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let below = |name: String| match self.path(folder).join(&name).is_dir() {
            true => self
                .files(&format!("{folder}/{name}"))
                .iter()
                .map(|file| format!("{name}/{file}"))
                .collect(),
            false => vec![name],
        };
        let mut files: Vec<_> = self.names(folder).into_iter().flat_map(below).collect();
        files.sort();
        files
    }

    /// The folder has exactly these files, with these texts.
    #[track_caller]
    pub fn assert_files(&self, folder: &str, expected: &[(&str, &str)]) {
        let found = self
            .files(folder)
            .into_iter()
            .map(|name| (name.clone(), self.text(&format!("{folder}/{name}"))));
        let expected = expected.iter().map(|&(name, text)| (name.to_owned(), text.to_owned()));
        assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(ROWSHUNT, arguments).output().unwrap().into()
    }

    /// Runs a script in which `rowshunt` is the command under test.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let folder = Path::new(ROWSHUNT).parent().unwrap().display();
        let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
        self.command("sh", &["-c", script]).env("PATH", path).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [out, err] =
            [output.stdout, output.stderr].map(|b| String::from_utf8_lossy(&b).into_owned());
        Ran { status: output.status.code(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn ends_with(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "{self:?}");
        self
    }

    #[track_caller]
    pub fn prints(self, expected: &str) -> Ran {
        assert_eq!(self.out, expected, "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Ran {
        assert!(self.err.to_lowercase().contains(&part.to_lowercase()), "no {part:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn refused_with(self, part: &str) -> Ran {
        self.ends_with(2).says(part)
    }
}
