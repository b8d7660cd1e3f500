#!/usr/bin/env bash
# Runs a command beside new PostgreSQL and MariaDB servers, for the tests of to_sql(), and then
# removes them. Each listens only on a socket in its own folder, which LEGIBLE_POSTGRES_HOST and
# LEGIBLE_MARIADB_SOCKET name. The tests run DuckDB if its `duckdb` program is on the PATH.
#
#   tools/with-databases.sh Rscript tools/test.R --all sql
set -euo pipefail

programs=$(pg_config --bindir)
postgres=$(mktemp -d)
mariadb=$(mktemp -d)
# PostgreSQL refuses to run as root.
as_owner=()
if [ "$(id -u)" -eq 0 ]; then
  chown postgres "$postgres"
  as_owner=(runuser -u postgres --)
fi

postgres_program() (
  cd "$postgres" && "${as_owner[@]}" "$programs/$1" -D "$postgres/data" "${@:2}" >/dev/null
)

clean_up() {
  [ ! -f "$postgres/data/postmaster.pid" ] || postgres_program pg_ctl --mode=immediate stop
  [ -z "${mariadb_id:-}" ] || { kill "$mariadb_id" && wait "$mariadb_id"; } || true
  rm -rf "$postgres" "$mariadb"
}
trap clean_up EXIT

# Without grant tables, MariaDB needs no system database. A folder is a database.
mkdir -p "$mariadb/data/legible"
PATH=$PATH:/usr/sbin mariadbd --no-defaults --user="$(id -un)" --datadir="$mariadb/data" \
  --socket="$mariadb/socket" --skip-networking --skip-grant-tables --skip-innodb \
  --default-storage-engine=MyISAM --character-set-server=utf8mb4 >"$mariadb/log" 2>&1 &
mariadb_id=$!

postgres_program initdb --username=legible --auth=trust --encoding=UTF8 --no-locale --no-sync
postgres_program pg_ctl --wait --log="$postgres/log" -o "-k '$postgres' -c listen_addresses=" start
until [ -S "$mariadb/socket" ]; do
  kill -0 "$mariadb_id" || { cat "$mariadb/log" && exit 1; }
  sleep 0.1
done
LEGIBLE_POSTGRES_HOST=$postgres LEGIBLE_MARIADB_SOCKET=$mariadb/socket "$@"
