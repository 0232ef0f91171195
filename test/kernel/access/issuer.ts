import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

/** A stand-in for Cognito on loopback: it publishes one key, and signs access tokens with it. */
export async function startIssuer() {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const jwks = JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), kid: "one" }] });
  const server = createServer((request, response) => {
    response.statusCode = request.url === "/pool/.well-known/jwks.json" ? 200 : 503;
    response.end(jwks);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}/pool`;
  const standard = { iss: issuer, sub: "person@example.test", token_use: "access", client_id: "console" };
  return {
    config: { issuer, clientIds: ["console"] },
    sign: (claims = {}, key = privateKey) =>
      new SignJWT({ ...standard, exp: Date.now() / 1000 + 600, ...claims })
        .setProtectedHeader({ alg: "RS256", kid: "one" })
        .sign(key),
    close: () => server.close(),
  };
}
