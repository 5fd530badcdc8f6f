# my own row
- id: office-to-pdf
  disabled: true
# >>> DSH Compact Tray
- insert:
    - id: compact-tray-1c9e71e1ff37
      name: ./compact-tray/bridge-1c9e71e1ff37/index.mjs
# <<< DSH Compact Tray
