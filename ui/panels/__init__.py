"""Parts of the popover, some of which the other windows show too."""
