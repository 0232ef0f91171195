import { text } from "node:stream/consumers";
import { listen } from "../aws/gateway.ts";

const element = (name, content) => `<${name}>${content}</${name}>`;
const encoded = (document) => encodeURIComponent(JSON.stringify(document));

/** One item a page, so that a reader who ignores the marker misses the rest. */
function page(name, items, marker = "0") {
  const next = Number(marker) + 1;
  const more = next < items.length ? element("IsTruncated", true) + element("Marker", next) : "";
  return element(name, items.length > 0 ? element("member", items[next - 1]) : "") + more;
}

function resultOf(policies, { Action, Marker, PolicyName, PolicyArn, VersionId, ...holder }) {
  if (Action === "GetPolicy") return element("Policy", element("DefaultVersionId", "v2"));
  if (Action === "GetPolicyVersion") {
    const document = VersionId === "v2" ? policies.managedPolicy(PolicyArn) : {};
    return element("PolicyVersion", element("Document", encoded(document)));
  }
  if (Action === "ListGroupsForUser") {
    const groups = policies.groupsOf(holder.UserName).map((name) => element("GroupName", name));
    return page("Groups", groups, Marker);
  }
  const [kind] = /Role|User|Group/.exec(Action);
  const { inline, attached } = policies.heldBy(kind, holder[`${kind}Name`]);
  if (Action.startsWith("Get")) return element("PolicyDocument", encoded(inline[PolicyName]));
  if (!Action.startsWith("ListAttached")) return page("PolicyNames", Object.keys(inline), Marker);
  const arns = attached.map((arn) => element("PolicyArn", arn));
  return page("AttachedPolicies", arns, Marker);
}

/** IAM's Query API on loopback, answering from `TemplatePolicies`. `errorFor` gives a code to fail a call with. */
export async function startIamService(policies) {
  const service = { calls: [], errorFor: undefined };
  const server = await listen(async (request, response) => {
    const call = Object.fromEntries(new URLSearchParams(await text(request)));
    service.calls.push(call);
    const code = service.errorFor?.(call);
    if (code) return response.writeHead(400).end(element("ErrorResponse", element("Error", element("Code", code))));
    response.end(element(`${call.Action}Response`, element(`${call.Action}Result`, resultOf(policies, call))));
  });
  return Object.assign(service, server);
}
