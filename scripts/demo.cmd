@echo off
rem scripts/demo for Windows: multiplies matrices, and shows the device, the speed and both starts.
setlocal
cd /d "%~dp0.."
call scripts\setup.cmd
if errorlevel 1 exit /b 1
cargo build --package kilnblas-demo --example standalone_demo
if errorlevel 1 exit /b 1

set "scratch=%TEMP%\kilnblas-demo-%RANDOM%%RANDOM%"
mkdir "%scratch%"
if errorlevel 1 exit /b 1
set "KILNBLAS_CACHE_DIR=%scratch%\kilnblas"
set KILNBLAS_DISK_CACHE=on
set KILNBLAS_KEEP_SOURCES=off

echo.
echo Cold start: a first process, with an empty cache
call :run first
if errorlevel 1 goto end
echo.
echo Warm start: a second process, with the cache that the first left
call :run second

:end
set status=%errorlevel%
rmdir /s /q "%scratch%"
exit /b %status%

rem Each process finds the driver's own cache empty, so that any gain is from the cache of kilnblas.
:run
set "POCL_CACHE_DIR=%scratch%\%1"
set "CUDA_CACHE_PATH=%scratch%\%1"
cargo run --quiet --package kilnblas-demo --example standalone_demo
exit /b %errorlevel%
