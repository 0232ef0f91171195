import { Anchor, Burger, Button, NavLink, Stack, Text } from "@mantine/core";
import { BadgeCheck, Database } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, Outlet, NavLink as RouterLink, useLocation, useParams } from "react-router";
import { EVERY_STORE } from "../../lib/kernel/access/roles.ts";
import { Brand } from "../parts/brand.tsx";
import { useKeptScroll } from "../parts/kept-scroll.ts";
import { StaffMember } from "../parts/principal.tsx";
import { ClosureBanner } from "../retention/closure-banner.tsx";
import { useMay, useSession } from "../session/session.ts";
import { NoRole } from "./no-role.tsx";
import { SECTIONS } from "./pages.ts";
import { StoreChoice } from "./store-choice.tsx";

function StoreMenu({ store }: { store: string }): ReactNode {
  const may = useMay();
  return Object.entries(SECTIONS).map(([section, pages]) => {
    const offered = pages.filter(({ needs }) => may(needs));
    if (offered.length === 0) return null;
    return (
      <div key={section}>
        <Text size="xs" c="dimmed" fw={550} px="sm" pt="sm" pb={4}>
          {section}
        </Text>
        {offered.map(({ path, label, icon: Icon }) => (
          <NavLink
            key={path}
            component={RouterLink}
            to={`/stores/${store}/${path}`}
            label={label}
            leftSection={<Icon size={16} />}
          />
        ))}
      </div>
    );
  });
}

function Account({ store }: { store: string | undefined }): ReactNode {
  const { caller, signOut } = useSession();
  const here = caller.grants.filter((grant) => !store || grant.store === EVERY_STORE || grant.store === store);
  return (
    <Stack gap={4} px="sm" align="start">
      <Text size="xs" c="dimmed">
        Signed in as <StaffMember id={caller.principal} />
        <br />
        Roles: {[...new Set(here.map(({ role }) => role))].join(", ") || "none"}
      </Text>
      <Button variant="default" size="compact-sm" mt={4} onClick={signOut}>
        Sign out
      </Button>
    </Stack>
  );
}

export function Shell(): ReactNode {
  const { store } = useParams();
  const { pathname, key } = useLocation();
  const hasAnyRole = useSession().caller.grants.length > 0;
  // On a phone the menu is folded away, and choosing from it folds it again.
  const [isMenuOpen, setMenuOpen] = useState(false);
  useEffect(() => setMenuOpen(false), [key]);
  const main = useRef<HTMLElement>(null);
  useKeptScroll("the page", document.documentElement);
  // A keyboard starts each page at its top.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
  }, [pathname]);
  return (
    <div className="shell">
      <header className="sidebar" data-open={isMenuOpen || undefined}>
        <div>
          <Anchor component="button" className="skip-link" onClick={() => main.current?.focus()}>
            Skip to the page
          </Anchor>
          <Anchor component={Link} to="/" c="inherit" underline="never" px={8}>
            <Brand />
          </Anchor>
          <Burger
            className="menu-button"
            size="sm"
            aria-label="Menu"
            aria-expanded={isMenuOpen}
            opened={isMenuOpen}
            onClick={() => setMenuOpen(!isMenuOpen)}
          />
          {store && <StoreChoice store={store} />}
          <nav aria-label="Pages">
            {store ? (
              <StoreMenu store={store} />
            ) : (
              <NavLink component={RouterLink} to="/" end label="Stores" leftSection={<Database size={16} />} />
            )}
            <NavLink
              component={Link}
              to="/verify"
              mt="sm"
              label="Verify a document"
              leftSection={<BadgeCheck size={16} />}
            />
          </nav>
          <Stack className="account" mt="auto">
            <Account store={store} />
          </Stack>
        </div>
      </header>
      <div>
        {/* The key drops what was typed or chosen for one page or store before another is shown. */}
        <main className="page" ref={main} tabIndex={-1} key={pathname}>
          {store && hasAnyRole && <ClosureBanner />}
          {hasAnyRole ? <Outlet /> : <NoRole />}
        </main>
      </div>
    </div>
  );
}
