//! Compiles the protos with `protox`, so that nobody needs `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;
use tonic_prost_build::FileDescriptorSet;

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
    config.extern_path(".google.protobuf.Timestamp", "crate::proto::Timestamp");
    config.extern_path(".google.protobuf.Duration", "crate::proto::Duration");
    config.compile_fds(descriptors.clone())?;
    fs::write(out.join("rpcs.rs"), rpcs(&descriptors))?;

    // Comments are most of the bytes, and every `--json` command would parse them.
    descriptors.file.iter_mut().for_each(|file| file.source_code_info = None);
    fs::write(out.join("bare.bin"), descriptors.encode_to_vec())?;
    Ok(())
}

/// Implements the traits of `src/proto/rpc.rs` for every request, and lists the services.
fn rpcs(FileDescriptorSet { file: files }: &FileDescriptorSet) -> String {
    let messages = || files.iter().flat_map(|file| &file.message_type);
    let has_operation_id = |name: &str| {
        messages()
            .any(|message| message.name() == name && message.field.iter().any(|field| field.name() == "operation_id"))
    };
    let (mut code, mut services) = (String::new(), Vec::new());
    for service in files.iter().flat_map(|file| &file.service) {
        let service_name = services.push_mut(format!("rota.v1.{}", service.name()));
        for method in &service.method {
            let [request, response] =
                [method.input_type(), method.output_type()].map(|name| name.trim_start_matches(".rota.v1."));
            let path = format!("/{service_name}/{}", method.name());
            code += &format!("impl Rpc for {request} {{ type Response = {response}; const PATH: &str = {path:?}; }}\n");
            if has_operation_id(request) {
                code += &MUTATION.replace("REQUEST", request);
            }
            // A turn's id serves as its settlement's, so that settling again returns the first receipt.
            if has_operation_id(request) && request != "SettleTurnRequest" {
                code += &NEEDS_OPERATION_ID.replace("REQUEST", request);
            } else if !method.server_streaming() {
                code += &format!("impl Unary for {request} {{}}\n");
            }
        }
    }
    code + &format!("pub const SERVICES: &[&str] = &{services:?};\n")
}

const NEEDS_OPERATION_ID: &str = "
impl Unary for REQUEST {
    fn operation_id_mut(&mut self) -> Option<&mut String> { Some(&mut self.operation_id) }
}
";

const MUTATION: &str = "
impl Mutation for REQUEST {
    fn operation_id(&self) -> &str { &self.operation_id }
    fn set_receipt(response: &mut Self::Response, receipt: Receipt) { response.receipt = Some(receipt); }
}
";
