from tray.system import system

stop_signals = system.stop_signals
