; Windows cannot replace or delete a program that runs. These stop those in $INSTDIR, and no other copy of the app.

!include WinMessages.nsh

!define QUERY_WAIT_AND_TERMINATE 0x101001
!define MOST_PROCESS_BYTES 65536
!define GRACE_MS 5000

; $3 is the process id, and $4 its handle.
!macro StopProcess
  ; Asked to close, the app takes its icon out of the tray. Killed, it leaves a dead one there.
  StrCpy $6 0
  ${Do}
    FindWindow $6 "" "" 0 $6
    ${IfThen} $6 = 0 ${|} ${Break} ${|}
    System::Call 'user32::GetWindowThreadProcessId(p r6, *i .r7)'
    ${If} $7 = $3
      System::Call 'user32::PostMessageW(p r6, i ${WM_CLOSE}, p 0, p 0)'
    ${EndIf}
  ${Loop}
  System::Call 'kernel32::WaitForSingleObject(p r4, i ${GRACE_MS}) i .r7'
  ${If} $7 <> 0
    System::Call 'kernel32::TerminateProcess(p r4, i 1)'
    System::Call 'kernel32::WaitForSingleObject(p r4, i ${GRACE_MS})'
  ${EndIf}
!macroend

!macro StopApp
  System::Alloc ${MOST_PROCESS_BYTES}
  Pop $0
  System::Call 'kernel32::K32EnumProcesses(p r0, i ${MOST_PROCESS_BYTES}, *i .r1)'
  ${DoWhile} $1 > 0
    IntOp $1 $1 - 4
    IntPtrOp $2 $0 + $1
    System::Call '*$2(i .r3)'
    System::Call 'kernel32::OpenProcess(i ${QUERY_WAIT_AND_TERMINATE}, i 0, i r3) p .r4'
    ${If} $4 <> 0
      System::Call 'kernel32::QueryFullProcessImageNameW(p r4, i 0, w .r5, *i ${NSIS_MAX_STRLEN})'
      ${If} $5 == "$INSTDIR\${ID}.exe"
      ${OrIf} $5 == "$INSTDIR\${CLI}.exe"
        !insertmacro StopProcess
      ${EndIf}
      System::Call 'kernel32::CloseHandle(p r4)'
    ${EndIf}
  ${Loop}
  System::Free $0
!macroend
