"""Proving that the books are right, and getting back from a loss."""

import secrets
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import msgspec

from engine.money import cash_text
from engine.public.replies import moment
from oddsmith import backup_folder, demo, files
from oddsmith.cli.options import data_dir_option, json_option, yes_option
from oddsmith.cli.output import harmless
from oddsmith.cli.servers import names_own_servers, opened_store, plain_errors
from oddsmith.drill import run_drill
from oddsmith.folder import DataFolder
from oddsmith.local.redis_files import DamagedFiles
from oddsmith.local.scratch import DatabaseKind
from persistence import kept
from persistence.operations import backup as backups
from persistence.operations import repair as repairs
from persistence.operations.audit import audit_backup
from persistence.operations.audit.report import Report
from persistence.redis import dead_letters as letters
from persistence.sql import catch_up, cursors, schema
from persistence.store import Store
from tasks.monitoring.auditing import run_audit

MAX_FAULTS_SHOWN = 100


@click.command()
@data_dir_option
@json_option
def audit(data_dir: Path | None, as_json: bool) -> None:
    """It is safe during trading, and exits with 0 only if the books balance."""
    with opened_store(data_dir) as store:
        schema.require_current(store.database)
        report = run_audit(store)
    if as_json:
        totals = {label: cash_text(amount) for label, amount in report.totals.items()}
        shown = msgspec.to_builtins(report) | {"totals": totals}
        click.echo(msgspec.json.format(msgspec.json.encode(shown)))
    else:
        _show_audit(report)
    raise SystemExit(1 if report.faults else 0)


@click.command()
@click.argument("target", metavar="FILE|FOLDER", type=click.Path())
@click.option("--keep", type=click.IntRange(1), metavar="N", help="In a folder, keep the last N.")
@click.option("--check", is_flag=True, help="Audit the backup in FILE, and change nothing.")
@data_dir_option
def backup(target: str, keep: int | None, check: bool, data_dir: Path | None) -> None:
    """In a FOLDER, which must exist or end with a slash, the file is named by the time. It holds
    balances, history and password hashes, so keep it private.
    """
    path = Path(target)
    is_folder = not check and (path.is_dir() or target.endswith("/"))
    if keep and not is_folder:
        raise click.UsageError("--keep is for backing up to a folder, such as backups/")
    try:
        if check:
            _show_audit(report := _audit_backup(path), has_live_part=False)
            raise SystemExit(1 if report.faults else 0)
        with opened_store(data_dir) as store:
            file = backup_folder.new_path(path) if is_folder else path
            cursor = backups.back_up(store, file.resolve())
        files.sync(file)
        files.sync(file.parent)
        click.echo(f"Saved {file}, up to {_entry(cursor.seq, cursor.totals.time_ms)}.")
        if keep:
            _remove_older(file, keep)
    except OSError as error:
        raise click.ClickException(
            f"cannot use {error.filename or path}: {error.strerror}"
        ) from None


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
@yes_option
def restore(file: Path, data_dir: Path | None, yes: bool) -> None:
    """The target may be SQLite or PostgreSQL, whichever the backup came from."""
    salvage = _Salvage(yes)
    with plain_errors(), backups.reading(file) as source, ExitStack() as exits:
        is_demo = kept.in_sql(source).demo
        folder = None if names_own_servers(data_dir) else DataFolder.named(data_dir, is_demo)
        store = exits.enter_context(
            opened_store(folder.path if folder else None, may_be_new=True, consent=salvage.ask)
        )
        if folder:
            demo.keep_apart(folder, is_demo)
        _show_restored(backups.restore(store, source))
        if salvage.damage:
            salvage.finish(store, salvage.damage)
        elif damage := repairs.assess(store):
            if store.journal.progress().head:
                _confirm_loss(damage, yes)
            repairs.repair(store)
    click.echo("The exchange can start.")


@click.command()
@data_dir_option
@yes_option
def repair(data_dir: Path | None, yes: bool) -> None:
    """It names the last entry that survives before it changes anything. If nothing was lost and
    no matcher is running, it only rebuilds the views in Redis.
    """
    salvage = _Salvage(yes)
    with opened_store(data_dir, consent=salvage.ask) as store:
        schema.require_current(store.database)
        if salvage.damage:
            salvage.finish(store, salvage.damage)
            click.echo("Repaired. The exchange can start.")
        elif damage := repairs.assess(store):
            _confirm_loss(damage, yes)
            repairs.repair(store)
            click.echo("Repaired. A matcher that is running will start to trade by itself.")
        elif repairs.refresh_views(store):
            click.echo("Nothing was lost. The views in Redis are rebuilt.")
        else:
            click.echo("Nothing was lost. To rebuild the views in Redis, stop the matchers first.")


@click.command()
@data_dir_option
@json_option
@click.option("--clear", "to_clear", metavar="ID", multiple=True, help="Clear one, or `all`.")
def dead_letters(data_dir: Path | None, as_json: bool, to_clear: tuple[str, ...]) -> None:
    """The matcher refuses each of these until it is cleared. Clearing one does not run it."""
    with opened_store(data_dir) as store:
        if to_clear:
            _clear(store, to_clear)
        found = letters.read_all(store.redis)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(found)))
        return
    for letter in found:
        click.echo(f"{letter.id}  {moment(letter.time_ms):%F %T}  {letter.type} {letter.command!a}")
        click.echo(f"    {letter.error!a}")
    click.echo(f"Dead letters: {len(found)}")


@click.command()
@click.option("--faults", type=click.IntRange(1), default=20, show_default=True)
@click.option("--seed", type=int, help="Repeats the faults and the orders of an earlier drill.")
@click.option("--clients", type=click.IntRange(2, 64), default=8, show_default=True)
@click.option("--database", type=click.Choice(["sqlite", "postgresql"]), default="sqlite")
def drill(faults: int, seed: int | None, clients: int, database: DatabaseKind) -> None:
    """It runs its own Redis and database in a temporary folder, and touches no real exchange."""
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    click.echo(f"Drill of {faults} faults on {database}, seed {seed}")
    with plain_errors():
        verdict = run_drill(database, faults, clients, seed, click.echo)
    for heading, counts in (("Checked", verdict.checked), ("Exercised", verdict.exercised)):
        click.echo(f"{heading}: " + ", ".join(f"{count} {what}" for what, count in counts.items()))
    _show_faults(verdict.faults)
    if verdict.audit:
        _show_audit(verdict.audit)
    click.echo("Passed: nothing was lost or doubled." if verdict.passed else "FAILED")
    raise SystemExit(0 if verdict.passed else 1)


class _Salvage:
    """The way back when the private Redis cannot load its files."""

    def __init__(self, yes: bool) -> None:
        self._yes = yes
        self.damage: DamagedFiles | None = None

    def ask(self, damage: DamagedFiles) -> None:
        click.echo(
            f"Redis's files are damaged: {damage.cause}.\n"
            "A copy of them will be kept. What the database has survives, and so does what Redis "
            "can still read.\nAnything else is lost."
        )
        if not (self._yes or click.confirm("Go on?")):
            raise click.ClickException("nothing was changed, and the exchange still cannot start")
        self.damage = damage

    def finish(self, store: Store, damage: DamagedFiles) -> None:
        if repairs.assess(store):
            # What is left is out of date: the orders in its inbox may have run since.
            store.redis.flushdb()
        else:
            _save_readable_entries(store)
        # Even if the two join up, entries past the damage used ids that must not be used again.
        repairs.repair(store)
        damage.files.finish_repair()
        with store.database.reading() as connection:
            cursor = cursors.read(connection)["orders"]
        click.echo(f"What survives ends at {_entry(cursor.seq, cursor.totals.time_ms)}.")


def _audit_backup(file: Path) -> Report:
    with plain_errors(), backups.reading(file) as connection:
        return audit_backup(connection)


def _remove_older(newest: Path, keep: int) -> None:
    """Sound backups must not make way for damaged ones, so the new one is audited first."""
    surplus = backup_folder.surplus(newest, keep)
    if surplus and (faults := _audit_backup(newest).faults):
        _show_faults(faults)
        raise click.ClickException("its books do not balance, so no older backup was removed")
    for file in surplus:
        file.unlink(missing_ok=True)
        click.echo(f"Removed {file}.")


def _save_readable_entries(store: Store) -> None:
    """Unlike `catch_up.drain`, this ends at an entry that is missing or garbled."""
    for step in catch_up.STEPS:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            while step(store):
                pass


def _clear(store: Store, ids: tuple[str, ...]) -> None:
    known = [letter.id for letter in letters.read_all(store.redis)]
    if unknown := set(ids) - {"all", *known}:
        raise click.ClickException(f"there is no dead letter {', '.join(sorted(unknown))}")
    letters.clear(store.redis, known if "all" in ids else list(ids))


def _confirm_loss(damage: repairs.Damage, yes: bool) -> None:
    lost = damage.entries_lost or "an unknown number of"
    click.echo(
        f"Redis and the database do not join up: {damage.cause}.\n"
        f"What survives ends at {_entry(damage.last_entry, damage.last_time_ms)}.\n"
        f"Anything later is lost: {lost} entries, and with them {damage.trades_dropped} trades "
        "that the database has without their balances."
    )
    if not (yes or click.confirm("Go on from there?")):
        raise click.ClickException("nothing can trade until you run `oddsmith repair`")


def _show_restored(restored: backups.Restored) -> None:
    cursor, settings = restored.cursor, restored.settings
    lines = [
        f"Restored the database up to {_entry(cursor.seq, cursor.totals.time_ms)}.",
        *(["It is a demo, so `oddsmith up` needs --demo."] if settings.demo else []),
        "Only members may read its markets."
        if settings.members_only
        else "Anyone may read its markets, unless you start it with ODDSMITH_MEMBERS_ONLY=on.",
        "All sessions are ended. Passwords, roles, suspensions and API keys are as they were then,",
        "so make again any changes that you have made since.",
        f"Operators: {', '.join(restored.operators) or 'none'}",
        f"API keys: {len(restored.keys)}",
        *(
            f"  {key.user_id}: key {key.id}, {key.kind}, of {moment(key.created_ms):%F} {key.label}"
            for key in restored.keys
        ),
    ]
    if count := restored.revoked_invitations:
        lines.append(f"Invitations revoked, since they may have been used meanwhile: {count}")
    if restored.once_suspended:
        lines.append(f"Suspended at some time, but not now: {', '.join(restored.once_suspended)}")
    if restored.remade_users:
        remade = ", ".join(restored.remade_users)
        lines.append(f"Users newer than the backup, who now have no password or key: {remade}")
    click.echo("\n".join(map(harmless, lines)))


def _entry(seq: int, time_ms: int) -> str:
    return f"entry {seq}, written at {moment(time_ms).isoformat(timespec='milliseconds')}"


def _show_audit(report: Report, has_live_part: bool = True) -> None:
    click.echo(
        f"Audited entry {report.entry}: {report.users} accounts, {report.trades} trades, "
        f"{report.open_orders} open orders."
    )
    live = f"Compared {report.users_compared_live} accounts with the matcher and Redis"
    if report.live_skipped_because:
        live += f"; the rest could not be ({report.live_skipped_because.partition(';')[0]})"
    elif report.users_compared_live < report.users:
        live += "; the rest changed meanwhile"
    if has_live_part:
        click.echo(live + ".")
    width = max(map(len, report.totals), default=0)
    for label, amount in report.totals.items():
        click.echo(f"  {label:<{width}} {cash_text(amount):>19}")
    _show_faults(report.faults)
    click.echo(f"DIFFERENCES: {len(report.faults)}" if report.faults else "The books balance.")


def _show_faults(faults: list[str]) -> None:
    for fault in faults[:MAX_FAULTS_SHOWN]:
        click.echo(f"  {fault}")
    if len(faults) > MAX_FAULTS_SHOWN:
        click.echo(f"  ... and {len(faults) - MAX_FAULTS_SHOWN} more")
