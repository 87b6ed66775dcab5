//! Compiles the protos with `protox`, so that nobody needs `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=proto");
    let mut files: Vec<_> =
        fs::read_dir("proto/rota/v1")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.sort();
    let mut descriptors = protox::compile(files, ["proto"])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("documented.bin"), descriptors.encode_to_vec())?;

    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    // Most todos have none of these, and memory holds every unfinished todo.
    for field in ["closing", "history", "gate", "monitor", "watch", "lease"] {
        config.boxed(format!(".rota.v1.Todo.{field}"));
    }
    // Likewise for the messages of every turn.
    for field in ["TurnResult.vision", "TurnResult.amendment", "Contract.guidance", "Contract.proposal"] {
        config.boxed(format!(".rota.v1.{field}"));
    }
    config.btree_map(["."]);
    tonic_prost_build::configure()
        .build_client(false)
        .extern_path(".google.protobuf.Timestamp", "crate::proto::Timestamp")
        .extern_path(".google.protobuf.Duration", "crate::proto::Duration")
        .compile_fds_with_config(descriptors.clone(), config)?;

    // Comments are most of the bytes, and every `--json` command would parse them.
    descriptors.file.iter_mut().for_each(|file| file.source_code_info = None);
    fs::write(out.join("bare.bin"), descriptors.encode_to_vec())?;
    Ok(())
}
