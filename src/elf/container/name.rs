//! What the name of a file says that it is.

use alloc::string::String;

const COMPRESSION: &str = "gz xz zst zstd bz2 lz4 lzma lz lzo br zz";
const OBJECTS: &str = "o ko rlib syso efi";
/// A linker script may have the name of a library.
const LIBRARIES: &str = "so a";
const PACKAGES: &str = "deb udeb ddeb rpm apk ipk snap flatpak appimage conda whl egg gem jar aar \
    tar tgz txz tzst tbz tbz2 tlz cpio zip 7z rar run";
const IMAGES: &str = "img iso qcow2 vmdk vdi vhd vhdx squashfs sqfs erofs ext2 ext3 ext4 jffs2 itb";
/// The names of boot files go on with a version, as in `initrd.img-6.12.0-loong64`.
const BOOT_FILES: &str = "vmlinux vmlinuz uimage zimage initrd initramfs";

const TEXT: &str = "txt text md rst adoc org info man pod tex texi html htm xml json jsonl yaml yml \
    toml ini cfg conf csv tsv log sql diff patch po pot pdf ps eps dvi svg css js c h cc cpp hpp \
    rs go py pl pm rb sh el lua s ll mlir map kmap psf psfu pcf bdf";
/// The names of documents may go on after a dot, as in `changelog.Debian`.
const DOCUMENTS: &str = "readme changelog changes news copying copyright license licence authors \
    thanks todo faq history credits notice bugs hacking packages sources";
/// A repository's indices, which go on after a dash, as in `Contents-loong64`.
const INDICES: &str = "contents translation";
const PROGRAMS: &str = "bin elf exe out";

/// A path in lower case, in its parts.
pub(super) struct Name {
    folder: String,
    /// The file's own name, less any suffix of compression.
    file: String,
    is_compressed: bool,
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|item| item == word)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Name {
    pub(super) fn new(path: &[u8]) -> Self {
        let path = String::from_utf8_lossy(path).to_ascii_lowercase();
        let mut parts = path.rsplit(['/', '\\']);
        let whole = parts.next().unwrap_or_default();
        let folder = parts.next().unwrap_or_default().into();
        match whole.rsplit_once('.') {
            Some((file, suffix)) if is_among(COMPRESSION, suffix) => {
                Self { folder, file: file.into(), is_compressed: true }
            }
            _ => Self { folder, file: whole.into(), is_compressed: false },
        }
    }

    pub(super) fn is_compressed(&self) -> bool {
        self.is_compressed
    }

    /// The member of a Go archive that starts as an object does, but has only declarations.
    pub(super) fn is_of_go_exports(&self) -> bool {
        self.file == "__.pkgdef"
    }

    /// What a file of this name is, if it may hold code though its first bytes do not say so.
    pub(super) fn describe(&self, has_text: bool) -> Option<&'static str> {
        const DAMAGED: &str = "named like an object or a library, without being ELF";
        let extension = self.extension();
        if self.is_of_document() && has_text {
            None
        } else if is_among(PACKAGES, extension) {
            Some("named like a package or an archive")
        } else if is_among(OBJECTS, extension) {
            Some(DAMAGED)
        } else if has_text {
            None
        } else if self.is_of_library() {
            Some(DAMAGED)
        } else if is_among(IMAGES, extension) || is_among(BOOT_FILES, self.first_word()) {
            Some("named like a disk, kernel or firmware image")
        } else {
            None
        }
    }

    /// Whether the name alone says that the file is a document, a source file or the like.
    pub(super) fn is_of_text(&self) -> bool {
        // Only its folder tells the manual page `ld.so.8` from a library.
        let is_in_manual = self.folder.strip_prefix("man").is_some_and(is_manual_section);
        if is_in_manual && is_manual_section(self.extension()) {
            return true;
        }
        if self.describe(false).is_some() {
            return false;
        }
        is_among(TEXT, self.extension()) || self.is_of_document() || self.is_numbered_text()
    }

    /// A manual page such as `ls.1`, an old log or a part of an Info file, but not `python3.9`.
    fn is_numbered_text(&self) -> bool {
        let Some((stem, extension)) = self.file.rsplit_once('.') else { return false };
        let mut later_words = stem.split(['.', '-']).skip(1);
        let is_release = stem.ends_with(|c: char| c.is_ascii_digit())
            || later_words.any(|word| is_version(word) || is_among(PACKAGES, word));
        let is_numbered = extension.starts_with(|c: char| c.is_ascii_digit());
        is_numbered && is_manual_section(extension) && !is_release || extension.starts_with("info-")
    }

    fn is_of_document(&self) -> bool {
        let stem = self.file.split('.').next().unwrap_or_default();
        (is_among(DOCUMENTS, stem) || is_among(INDICES, self.first_word()))
            && !is_among(PROGRAMS, self.extension())
    }

    fn is_of_library(&self) -> bool {
        let last = self.file.rsplit('.').find(|part| !is_number(part));
        is_among(LIBRARIES, self.extension()) || last == Some("so") && self.file.contains(".so.")
    }

    fn extension(&self) -> &str {
        self.file.rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    fn first_word(&self) -> &str {
        self.file.split(['.', '-']).next().unwrap_or_default()
    }
}

/// `2`, or `v2`.
fn is_version(word: &str) -> bool {
    is_number(word.strip_prefix('v').unwrap_or(word))
}

/// `1`, `3pm`, POSIX's `0p` or Tcl's `n`.
fn is_manual_section(text: &str) -> bool {
    match text.as_bytes() {
        [b'0'..=b'9', rest @ ..] => rest.iter().all(u8::is_ascii_lowercase),
        other => other == b"n",
    }
}
