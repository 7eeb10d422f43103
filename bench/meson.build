subdir('speed')
subdir('loops')
subdir('growth')
subdir('ceilings')
