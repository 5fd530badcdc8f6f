; The per-user installer. windows.py defines the upper-case names.

; Debian's NSIS can make a 64-bit installer, which runs in a Wine with no 32-bit half. The official one cannot.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh
!include stop-app.nsh

!define WINDOWS_KEY "Software\Microsoft\Windows\CurrentVersion"
!define UNINSTALL_KEY "${WINDOWS_KEY}\Uninstall\${ID}"
; desktop-notifier sends notifications under the app's name.
!define MODEL_ID_KEY "Software\Classes\AppUserModelId\${NAME}"
!define APP "$INSTDIR\${ID}.exe"

Name "${NAME}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
BrandingText "${NAME} ${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${APP}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString StillConnected ${LANG_ENGLISH} "The bridge could not be taken out of DSH. It does no harm, and keeps enforcing your last settings. To remove it, delete the block marked compact-tray from cordis.patch.yml in your DSH home."
LangString StillConnected ${LANG_SIMPCHINESE} "未能从 DSH 中移除桥接插件。它不会造成损害，但会继续执行你最后的设置。如需移除，请在 DSH 主目录的 cordis.patch.yml 中删除标有 compact-tray 的段落。"

VIProductVersion "${FOUR_NUMBERS}"
VIAddVersionKey /LANG=0 ProductName "${NAME}"
VIAddVersionKey /LANG=0 FileDescription "${NAME} Setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "${PUBLISHER}"

Section
  !insertmacro StopApp
  ; An old version's libraries must not mix with the new ones.
  ${If} ${FileExists} "${APP}"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${APP}"

  WriteRegStr HKCU "${MODEL_ID_KEY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${MODEL_ID_KEY}" IconUri "$INSTDIR\_internal\resources\icons\app.png"

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${APP}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "${PUBLISHER}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KIB}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro StopApp
  nsExec::ExecToLog '"$INSTDIR\${CLI}.exe" disconnect'
  Pop $0
  ${If} $0 != 0
    MessageBox MB_OK|MB_ICONEXCLAMATION "$(StillConnected)" /SD IDOK
  ${EndIf}

  DeleteRegValue HKCU "${WINDOWS_KEY}\Run" "${NAME}"
  DeleteRegValue HKCU "${WINDOWS_KEY}\Explorer\StartupApproved\Run" "${NAME}"
  DeleteRegKey HKCU "${MODEL_ID_KEY}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  Delete "$SMPROGRAMS\${NAME}.lnk"

  ; By name, since the folder may hold the user's own files too.
  RMDir /r "$INSTDIR\_internal"
  Delete "${APP}"
  Delete "$INSTDIR\${CLI}.exe"
  Delete "$INSTDIR\LICENSES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
