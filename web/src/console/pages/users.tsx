import { Empty } from "../../shared/components";
import { pageSize, usePages } from "../frame/load";
import { Heading } from "../parts/layout";
import { battery, Heard, load } from "../parts/person";
import { PagedTable } from "../parts/table";
import { UserLink } from "../parts/words";

export function UsersPage() {
  const pages = usePages(async ({ presence }, after) => {
    const { presences, next } = await presence.listPresence({ after, limit: pageSize });
    return { items: presences, next };
  }, []);
  return (
    <>
      <Heading title="Users" below="The people who can be given work. Search finds one by name." />
      <PagedTable
        label="Users"
        pages={pages}
        rowKey={({ user }) => user}
        empty={<Empty icon="user" title="Nobody is registered">List them in baton.yaml, and run baton apply.</Empty>}
        columns={[
          { name: "User", cell: ({ user, roles }) => <><UserLink name={user} /><span class="sub">{roles.join(", ")}</span></> },
          { name: "Presence", cell: (person) => <Heard person={person} /> },
          { name: "Places", cell: ({ places }) => places.join(", ") },
          { name: "Battery", kind: "number", cell: battery },
          { name: "Holds", kind: "number", cell: load },
        ]}
      />
    </>
  );
}
