@echo off
rem scripts/test for Windows: says what is missing, or runs every test. Arguments go to `cargo test`.
setlocal
cd /d "%~dp0.."
call scripts\setup.cmd
if errorlevel 1 exit /b 1

gcc --version >nul 2>&1
if errorlevel 1 if not defined SHIM_LIBRARY (
    echo error: the tests need MinGW's gcc and OpenBLAS's DLL on the PATH; see docs\systems.md 1>&2
    exit /b 1
)
cargo test --workspace --no-run
if errorlevel 1 exit /b 1
cargo run --quiet --bin kilnblas -- devices >nul
if errorlevel 1 exit /b 1

rem Programs that the tests compile stay out of the user's cache, and the user's tuning out of the tests.
if not defined KILNBLAS_CACHE_DIR set "KILNBLAS_CACHE_DIR=%CD%\target\tmp\kilnblas"
cargo test --workspace --no-fail-fast %*
exit /b %errorlevel%
