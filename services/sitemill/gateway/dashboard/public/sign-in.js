// Exchanges the token for a cookie, and reloads the address that was asked for.

const input = document.getElementById("token");
const problem = document.getElementById("problem");

/** Why the token was not taken, if it was not. */
async function signIn(token) {
  const bytes = String.fromCharCode(...new TextEncoder().encode(token)); // a header holds bytes
  try {
    const answer = await fetch("v1/session", { method: "POST", headers: { Authorization: `Bearer ${bytes}` } });
    if (answer.status === 401) return "That is not this gateway's token.";
    if (!answer.ok) return `The gateway answered with status ${answer.status}. Try again.`;
    const kept = await fetch("v1/reasons");
    return kept.status === 401 ? "The token is right, but this browser did not keep the cookie." : "";
  } catch {
    return "The gateway cannot be reached. Try again.";
  }
}

input.form.addEventListener("submit", async (event) => {
  event.preventDefault();
  problem.textContent = "";
  problem.textContent = await signIn(input.value.trim());
  if (!problem.textContent) return location.reload();
  input.ariaInvalid = "true";
  input.focus();
  input.select();
});
