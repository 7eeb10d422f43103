subdir('runners')
