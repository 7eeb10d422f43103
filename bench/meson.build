subdir('speed')
subdir('loops')
subdir('growth')
