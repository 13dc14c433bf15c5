"""Click's commands, made to refuse what they would drop."""

from collections import Counter

import click


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Of an option that is given twice, click would keep only the last."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            is_single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if is_single and count > 1:
                raise click.UsageError(f"{option.opts[-1]} is given twice")
        return super().parse_args(ctx, args)


class Group(click.Group):
    command_class = Command
