subdir('speed')
subdir('loops')
