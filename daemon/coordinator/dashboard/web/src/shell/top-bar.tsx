import { Button } from "../components";
import { address, href } from "../router";
import { routes } from "../routes";
import { signOut, useSession } from "../session";
import { useSignal } from "../signal";

function Account() {
  const { name, scopes } = useSession();
  if (name === null) return scopes.length > 0 ? <a href="#/sign-in">Sign in</a> : null;
  return (
    <>
      <span class="muted" title={`Scopes: ${scopes.join(", ")}`}>
        {name}
      </span>
      <Button small onClick={signOut}>
        Sign out
      </Button>
    </>
  );
}

export function TopBar() {
  const { scopes, version } = useSession();
  const section = `/${useSignal(address).path.split("/")[1] ?? ""}`;
  const tabs = routes.filter(({ tab, scope = "read" }) => tab && scopes.includes(scope));
  return (
    <header class="top-bar">
      <div>
        <a class="brand" href="#/" title={`kernelfarm ${version}`}>
          <img src="assets/icon.svg" alt="" width="24" height="24" />
          kernelfarm
        </a>
        <nav aria-label="Sections">
          {tabs.map(({ path, tab }) => (
            <a href={href(path)} aria-current={path === section ? "page" : undefined}>
              {tab?.title}
            </a>
          ))}
        </nav>
        <div class="account row">
          <Account />
        </div>
      </div>
    </header>
  );
}
