//! Packages, archives and compressed files, as their own tools make them.

use crate::command::{audit, column};
use crate::common::{Folder, LOONGASM, text};
use crate::{assemble, function};

/// A folder whose `root/usr/lib/x.o` has one error.
fn with_fault() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("root/usr/lib")).unwrap();
    folder.write(
        "root/usr/lib/x.o",
        assemble(&function("ll.w $t0, $a0, 0; addi.w $t0, $t0, 1; sc.w $t0, $a0, 0; ret")),
    );
    folder.write("root/usr/lib/notes.txt", "text");
    folder
}

fn sh(folder: &Folder, script: &str) {
    folder.run(&["bash", "-ec", script]);
}

const CONTROL: &str = "mkdir -p root/DEBIAN; chmod 755 root/DEBIAN; printf 'Package: p\\nVersion: 1\\nArchitecture: all\\n' >root/DEBIAN/control";
const CPIO: &str = "(cd root; find usr | cpio --quiet -o -H newc)";

#[test]
#[ignore = "needs the oracles"]
fn each_format_is_read_and_names_its_places() {
    let folder = with_fault();
    folder.write("p.spec", "Name: p\nVersion: 1\nRelease: 1\nSummary: p\nLicense: MIT\nAutoReqProv: no\n%description\n%install\ncp -r %{_sourcedir}/usr %{buildroot}\n%files\n/usr/lib/*\n");
    let rpm = |payload: &str| {
        format!(
            "rpmbuild --quiet -bb p.spec -D \"_topdir $PWD/top\" -D \"_sourcedir $PWD/root\" -D '_binary_payload {payload}' \
            -D '__os_install_post %{{nil}}' -D '_build_id_links none'; mv top/RPMS/*/*.rpm p"
        )
    };
    let deb = |method: &str| format!("{CONTROL}; dpkg-deb -Z{method} -b root p");
    let plain = "p!/usr/lib/x.o";
    for (make, place) in [
        (deb("xz"), plain),
        (deb("zstd"), plain),
        (deb("gzip"), plain),
        (deb("none"), plain),
        (rpm("w3.zstdio"), plain),
        (rpm("w2.xzdio"), plain),
        (rpm("w9.bzdio"), plain),
        ("tar -C root --zstd -cf p usr".into(), plain),
        ("tar -C root --format=posix -cf p ./usr".into(), plain),
        (format!("{CPIO} | gzip >p"), plain),
        (format!("(cpio --quiet -o -H newc </dev/null; {CPIO} | xz) >p"), plain),
        ("(cd root; python3 -m zipfile -c ../p usr)".into(), plain),
        ("xz <root/usr/lib/x.o >p".into(), "p"),
        ("zstd -q root/usr/lib/x.o -o x.ko.zst; tar czf in.tgz x.ko.zst; python3 -m zipfile -c p in.tgz".into(), "p!/in.tgz!/x.ko.zst"),
        ("llvm-ar rc x.a root/usr/lib/x.o; tar cf p x.a".into(), "p!/x.a(x.o)"),
    ] {
        sh(&folder, &format!("rm -f p; {make}"));
        let (status, report, complaints) = audit(&folder, &["p"]);
        assert_eq!((status, column(&report["findings"], "file"), &*complaints), (1, vec![place], ""), "{make}");

        // Whatever is cut off is missed.
        let whole = folder.read("p");
        let object = folder.read("root/usr/lib/x.o");
        let inside = whole.windows(object.len()).position(|it| it == object).map(|start| start + 99);
        folder.write("cut", &whole[..inside.unwrap_or(whole.len() - 9)]);
        let (status, _, complaints) = audit(&folder, &["cut", "--allow", "sc-ignored"]);
        assert!(status == 1 && complaints.contains("cut"), "{make}: {complaints}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_kernels_image_is_read_inside_its_wrapper() {
    let folder = Folder::new();
    let code = [0x2000_008c_u32, 0x0280_058c, 0x2100_008c, 0x4c00_0020];
    // The headers of a PE file: where they start, the machine and one section, the entry, and that section.
    let mut image = vec![0; 0x200];
    for (offset, word) in [
        (0, 0x5a4d),
        (0x3c, 0x40),
        (0x40, 0x4550),
        (0x44, 0x1_6264),
        (0x54, 0x70),
        (0x58, 0x20b),
        (0x68, 0x1000),
    ] {
        image[offset..][..4].copy_from_slice(&u32::to_le_bytes(word));
    }
    let section = [0x7865_742e, 0x74, 16, 0x1000, 16, 0x200, 0, 0, 0, 0x6000_0020]
        .map(u32::to_le_bytes)
        .concat();
    image[0xc8..][..40].copy_from_slice(&section);
    folder.write("Image", [image, code.map(u32::to_le_bytes).concat()].concat());
    assert!(folder.run(&["llvm-readelf", "--sections", "Image"]).contains("IMAGE_SCN_MEM_EXECUTE"));
    sh(&folder, "gzip -k Image");
    let payload = folder.read("Image.gz");
    let mut zboot =
        [&b"MZ\0\0zimg"[..], &128_u32.to_le_bytes(), &(payload.len() as u32).to_le_bytes()]
            .concat();
    zboot.resize(128, 0);
    folder.write("vmlinuz", [zboot, payload, vec![7; 64]].concat());
    for name in ["Image", "Image.gz", "vmlinuz"] {
        let (_, report, complaints) = audit(&folder, &[name]);
        let finding = &report["findings"][0];
        assert_eq!(
            (&finding["rule"], &finding["address"], &finding["file_offset"]),
            (&"sc-ignored".into(), &0x1008.into(), &0x208.into()),
            "{complaints}"
        );
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_small_file_cannot_take_all_the_memory_or_the_time() {
    let folder = with_fault();
    sh(
        &folder,
        "(cat root/usr/lib/x.o; head -c 400M /dev/zero) | zstd -q >bomb.zst
        truncate -s 100G hole; tar -S -cf sparse.tar hole; rm hole
        cp root/usr/lib/x.o deep; for i in $(seq 20); do gzip deep; mv deep.gz deep; done",
    );
    for (name, cause) in
        [("bomb.zst", "times its size"), ("sparse.tar", "times its size"), ("deep", "nest")]
    {
        let output = folder.attempt(
            &["bash", "-c", &format!("ulimit -v 2000000 -t 20; {LOONGASM} audit {name}")],
            "",
        );
        let complaints = text(&output.stderr);
        assert!(
            output.status.code() == Some(1)
                && complaints.contains(name)
                && complaints.contains(cause),
            "{complaints}"
        );
    }
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let folder = with_fault();
    sh(&folder, "for i in $(seq 12); do tar -C root -czf root/$i.tgz usr; done");
    let reports = ["1", "5"].map(|jobs| audit(&folder, &["root", "-j", jobs]));
    assert_eq!(reports[0], reports[1]);
    assert_eq!(reports[0].1["summary"]["errors"], 13);
}
