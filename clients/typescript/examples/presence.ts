// A presence subscriber: prints each agent's state and work as they change, across restarts of the daemon.
//
//   node build/examples/presence.js

import { Client, v1 } from "rota";

function describe({ presence, lease }: v1.Peer): string {
  const state = v1.PresenceState[presence?.state ?? v1.PresenceState.UNKNOWN].toLowerCase();
  return lease ? `${state} on ${lease.fence?.todo}` : state;
}

const client = new Client();
const shown = new Map<string, string>();
for await (const change of client.watch("watchPeers", { goal: await client.goal() })) {
  if (change.reset) shown.clear();
  for (const agent of change.removed) {
    shown.delete(agent);
    console.log(agent, "was removed");
  }
  for (const peer of change.peers) {
    if (shown.get(peer.agent) === describe(peer)) continue;
    shown.set(peer.agent, describe(peer));
    console.log(peer.agent, "is", describe(peer));
  }
}
