#!/usr/bin/env bash
# Runs a command beside a new PostgreSQL server, for the tests of to_sql(), and then removes the
# server. It listens only on a socket in its own folder, which LEGIBLE_POSTGRES_HOST names.
#
#   tools/with-postgres.sh Rscript tools/test.R --all sql
set -euo pipefail

programs=$(pg_config --bindir)
folder=$(mktemp -d)
# PostgreSQL refuses to run as root.
as_owner=()
if [ "$(id -u)" -eq 0 ]; then
  chown postgres "$folder"
  as_owner=(runuser -u postgres --)
fi

server() (
  cd "$folder" && "${as_owner[@]}" "$programs/$1" -D "$folder/data" "${@:2}" >/dev/null
)

clean_up() {
  [ ! -f "$folder/data/postmaster.pid" ] || server pg_ctl --mode=immediate stop
  rm -rf "$folder"
}
trap clean_up EXIT

server initdb --username=legible --auth=trust --encoding=UTF8 --no-locale --no-sync
server pg_ctl --wait --log="$folder/log" -o "-k '$folder' -c listen_addresses=" start
LEGIBLE_POSTGRES_HOST=$folder "$@"
