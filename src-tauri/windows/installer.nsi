; Installs Wicket for one user. scripts/package --windows defines VERSION, FILES (a folder) and OUTPUT.
; It uses the folder and the registry key of Tauri's installer, which scripts/package makes on Windows itself.

Target amd64-unicode
SetCompressor /SOLID lzma
; Both programs hold the core. With a dictionary this large, the second refers to the first.
SetCompressorDictSize 64
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

Name Wicket
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Wicket"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Wicket"
; Windows shows notifications only for a program whose identifier is registered.
!define IDENTIFIER_KEY "Software\Classes\AppUserModelId\app.wicket.desktop"
!define MUI_ICON "${FILES}/icon.ico"
!define MUI_UNICON "${FILES}/icon.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\wicket-desktop.exe"

!include MUI2.nsh
!insertmacro MUI_PAGE_LICENSE "${FILES}/LICENSE"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Gateways keep running through an upgrade. Windows cannot overwrite a running program, but it can move one.
!macro Replace name
  ${If} ${FileExists} "$INSTDIR\${name}"
    CreateDirectory "$INSTDIR\replaced"
    GetTempFileName $0 "$INSTDIR\replaced"
    Delete $0
    Rename "$INSTDIR\${name}" $0
  ${EndIf}
  File "${FILES}/${name}"
!macroend

Section
  SetOutPath $INSTDIR
  !insertmacro Replace wicket.exe
  !insertmacro Replace wicket-desktop.exe
  !insertmacro Replace WebView2Loader.dll
  RMDir /r "$INSTDIR\replaced"
  File "${FILES}/LICENSE"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Wicket.lnk" "$INSTDIR\wicket-desktop.exe"

  WriteRegStr HKCU "${IDENTIFIER_KEY}" DisplayName Wicket
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Wicket
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\wicket-desktop.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "The Wicket authors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

!macro StopAsRunning
  MessageBox MB_ICONSTOP "Wicket is running. Quit it and the apps that use it, then try again." /SD IDOK
  Abort
!macroend

; A running program cannot be opened for writing.
!macro RequireEnded name
  ${If} ${FileExists} "$INSTDIR\${name}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${name}" a
    ${If} ${Errors}
      !insertmacro StopAsRunning
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

Section Uninstall
  !insertmacro RequireEnded wicket.exe
  !insertmacro RequireEnded wicket-desktop.exe
  RMDir /r "$INSTDIR\replaced"
  ${If} ${FileExists} "$INSTDIR\replaced"
    !insertmacro StopAsRunning
  ${EndIf}
  ; The person's data is in this folder too, so only the installer's own files are removed.
  Delete "$INSTDIR\wicket.exe"
  Delete "$INSTDIR\wicket-desktop.exe"
  Delete "$INSTDIR\WebView2Loader.dll"
  Delete "$INSTDIR\LICENSE"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\Wicket.lnk"
  DeleteRegKey HKCU "${IDENTIFIER_KEY}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
