//! Compiles the protos with `protox`, so that nobody needs `protoc`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, error::Error, fs, io};

use prost::Message;
use tonic_prost_build::FileDescriptorSet;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=proto");
    let mut files: Vec<_> = fs::read_dir("proto/rota/v1")?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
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

    for file in &mut descriptors.file {
        (file.source_code_info, file.options) = (None, None);
        file.service.clear();
    }
    Ok(write_subsets(&descriptors, &out)?)
}

/// Gives each message a set of descriptors of its own. Loading the whole API's would double the time of a command.
fn write_subsets(all: &FileDescriptorSet, out: &Path) -> io::Result<()> {
    let mut arms = String::new();
    for message in all.file.iter().filter(|file| file.package() == "rota.v1").flat_map(|file| &file.message_type) {
        let (name, path) = (message.name(), out.join(format!("{}.bin", message.name())));
        fs::write(&path, subset(all, name).encode_to_vec())?;
        arms += &format!("{name:?} => include_bytes!({path:?}),\n");
    }
    fs::write(out.join("subsets.rs"), format!("match outermost {{\n{arms}_ => &[],\n}}"))
}

/// The message `root`, and every type that it can hold.
fn subset(all: &FileDescriptorSet, root: &str) -> FileDescriptorSet {
    let (mut needed, mut pending) = (BTreeSet::new(), vec![root]);
    while let Some(name) = pending.pop() {
        let message = all.file.iter().flat_map(|file| &file.message_type).find(|message| message.name() == name);
        let mut nested = Vec::from_iter(needed.insert(name).then_some(message).flatten());
        while let Some(message) = nested.pop() {
            nested.extend(&message.nested_type);
            // The third part of `.rota.v1.Outer.Inner` or of `.google.protobuf.Duration`.
            pending.extend(message.field.iter().filter_map(|field| field.type_name().split('.').nth(3)));
        }
    }
    let mut files = all.file.clone();
    for file in &mut files {
        file.message_type.retain(|message| needed.contains(message.name()));
        file.enum_type.retain(|values| needed.contains(values.name()));
    }
    files.retain(|file| !file.message_type.is_empty() || !file.enum_type.is_empty());
    let kept: Vec<_> = files.iter().map(|file| file.name().to_owned()).collect();
    files.iter_mut().for_each(|file| file.dependency.retain(|import| kept.contains(import)));
    FileDescriptorSet { file: files }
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
            } else if !method.server_streaming() && !method.client_streaming() {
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
