@echo off
rem Set-up shared by the scripts for Windows. It installs nothing.
set "PATH=%PATH%;%USERPROFILE%\.cargo\bin"
cargo --version >nul 2>&1
if not errorlevel 1 exit /b 0
echo error: install Rust from https://rustup.rs, then run this again 1>&2
exit /b 1
