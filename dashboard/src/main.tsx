import { render } from "preact";
import { resume } from "./actions";
import { App } from "./app";
import { follow } from "./live";
import { signIn } from "./session";

await signIn();
addEventListener("hashchange", () => void signIn());
render(<App />, document.getElementById("app")!);
resume();
void follow();
