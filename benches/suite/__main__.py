"""Measures Rota beside its peers on loopback, and prints the ratios. With no section named, it runs them all."""

import argparse
import os
import platform
import signal
import sys
import time

from suite import command_line, history, install, shared_store, turns, width
from suite.options import Options
from suite.processes import BenchError, output
from suite.width.shapes import SHAPES

SECTIONS = {"turns": turns, "cli": command_line, "history": history, "postgres": shared_store, "width": width}


def parse() -> tuple[list[str], Options]:
    sections = "\n".join(f"  {name:10}{(module.__doc__ or '').splitlines()[0]}" for name, module in SECTIONS.items())
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog=f"sections:\n{sections}\n\nROTA names a binary to measure instead of a new release build.\n"
        "TMPDIR names a directory on the disk to measure, instead of /var/tmp.",
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION")
    usual = Options()
    parser.add_argument("--rounds", type=int, default=usual.rounds, help="of each comparison (%(default)s)")
    parser.add_argument("--seconds", type=float, default=usual.seconds, help="of load in a round (%(default)s)")
    parser.add_argument("--goals", type=int, nargs="+", default=usual.goals, help="to spread the work over (1 64)")
    parser.add_argument("--turns", type=int, default=usual.turns, help="of history (%(default)s)")
    parser.add_argument("--sizes", type=int, nargs="+", default=usual.sizes, help="for width (100 10000 100000)")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=usual.shapes, help="for width (all)")
    given = vars(parser.parse_args())
    names = given.pop("sections") or list(SECTIONS)
    options = Options(**given)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if min(options.rounds, options.seconds, options.turns, *options.goals) <= 0:
        parser.error("every number must be above 0")
    if not all(100 <= size <= 100_000 for size in options.sizes):
        parser.error("a size must be from 100 to 100000")
    return names, options


def main() -> None:
    names, options = parse()
    # So that every server is stopped on the way out.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    version = output([install.rota(), "--version"]).strip()
    print(f"{version} on {platform.machine()} with {os.cpu_count()} cores, at a load of {os.getloadavg()[0]:.1f}.")
    print("A figure is the median of its rounds, with their range. A ratio is taken within each round.")
    for name in names:
        began = time.monotonic()
        print(f"\n== {name}: {(SECTIONS[name].__doc__ or '').strip()}\n", flush=True)
        SECTIONS[name].run(options)
        print(f"({time.monotonic() - began:.0f} s)", flush=True)


try:
    main()
except BenchError as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
