# my own row
- id: office-to-pdf
  disabled: true
# >>> DSH Compact Tray
- insert:
    - id: compact-tray-9b0ce621637e
      name: ./compact-tray/bridge-9b0ce621637e/index.mjs
- insert:
    - id: compact-tray-314baf4616ba
      name: ./compact-tray/bridge-page-314baf4616ba/index.mjs
# <<< DSH Compact Tray
