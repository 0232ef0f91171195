import { Anchor, Button, NavLink, Select, Stack, Text } from "@mantine/core";
import { BadgeCheck, Database } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, Outlet, NavLink as RouterLink, useLocation, useNavigate, useParams } from "react-router";
import { EVERY_STORE } from "../../lib/kernel/access/roles.ts";
import { useCall } from "../api/queries.ts";
import { Brand } from "../parts/brand.tsx";
import { useKeptScroll } from "../parts/kept-scroll.ts";
import { Digest } from "../parts/values.tsx";
import { useMay, useSession } from "../session/session.ts";
import { SECTIONS } from "./pages.ts";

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

function StoreChoice({ store }: { store: string }): ReactNode {
  const navigate = useNavigate();
  const stores = useCall("listStores", {}).data?.stores ?? [];
  return (
    <Select
      aria-label="Store"
      leftSection={<Database size={15} />}
      searchable
      limit={50}
      withScrollArea={false}
      allowDeselect={false}
      data={[...new Set([store, ...stores])]}
      value={store}
      onChange={(chosen) => navigate(`/stores/${chosen}`)}
    />
  );
}

function Account({ store }: { store: string | undefined }): ReactNode {
  const { caller, signOut } = useSession();
  const here = caller.grants.filter((grant) => !store || grant.store === EVERY_STORE || grant.store === store);
  return (
    <Stack gap={4} px="sm" align="start">
      <Text size="xs" c="dimmed">
        Signed in as <Digest>{caller.principal}</Digest>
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
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  useKeptScroll("the page", document.documentElement);
  // A keyboard starts each page at its top.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
  }, [pathname]);
  return (
    <div className="shell">
      <header className="sidebar">
        <div>
          <Anchor href="#page" className="skip-link">
            Skip to the page
          </Anchor>
          <Anchor component={Link} to="/" c="inherit" underline="never" px={8}>
            <Brand />
          </Anchor>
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
          <Stack mt="auto">
            <Account store={store} />
          </Stack>
        </div>
      </header>
      <div>
        {/* The key drops what was typed or chosen for one page or store before another is shown. */}
        <main id="page" className="page" ref={main} tabIndex={-1} key={pathname}>
          <Outlet />
        </main>
      </div>
    </div>
  );
}
