if(NOT TARGET weft_cluster)
  return()
endif()
# The model and the ranks as threads, which the fuzzers and the random programs share.
add_library(weft_cluster_support STATIC herd.c ranks.c)
target_link_libraries(weft_cluster_support PUBLIC weft::cluster weft_test_support)

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
weft_add_suite(cluster ${tests})
target_link_libraries(test-cluster PRIVATE weft_cluster_support)
