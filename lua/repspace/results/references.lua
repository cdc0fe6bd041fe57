-- The full reference for each citation that a methods paragraph can hold. Details that were not confirmed are left out.
---@type table<string, string>
return {
  ["Alpaydin and Kaynak 1998"] = "Alpaydin, E. and Kaynak, C. (1998). Optical recognition of handwritten digits. UCI "
    .. "Machine Learning Repository.",
  ["Azhar 2016"] = "Azhar, F. (2016). Polytopes as vehicles of informational content in feedforward neural networks. "
    .. "Philosophical Psychology.",
  ["Belhumeur et al. 1997"] = "Belhumeur, P. N., Hespanha, J. P. and Kriegman, D. J. (1997). Eigenfaces vs. "
    .. "Fisherfaces: recognition using class specific linear projection. IEEE Transactions on Pattern Analysis and "
    .. "Machine Intelligence 19, 711–720.",
  ["Benjamini and Hochberg 1995"] = "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a "
    .. "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, 289–300.",
  ["Chen and Qin 2010"] = "Chen, S. X. and Qin, Y.-L. (2010). A two-sample test for high-dimensional data with "
    .. "applications to gene-set testing. The Annals of Statistics 38, 808–835.",
  ["Chun et al. 2026"] = "Chun, C., Canatar, A., Chung, S. and Lee, D. (2026). Estimating dimensionality of neural "
    .. "representations from finite samples. International Conference on Learning Representations.",
  ["Churchland 1998"] = "Churchland, P. M. (1998). Conceptual similarity across sensory and neural diversity: the "
    .. "Fodor/Lepore challenge answered. The Journal of Philosophy 95, 5–32.",
  ["Cichy et al. 2014"] = "Cichy, R. M., Pantazis, D. and Oliva, A. (2014). Resolving human object recognition in "
    .. "space and time. Nature Neuroscience 17, 455–462.",
  ["Clifford et al. 1989"] = "Clifford, P., Richardson, S. and Hémon, D. (1989). Assessing the significance of the "
    .. "correlation between two spatial processes. Biometrics 45, 123–134.",
  ["Dailey et al. 2001"] = "Dailey, Cottrell and Reilly (2001). California Facial Expressions (CAFE). Data set, UC San"
    .. " Diego.",
  ["Diedrichsen et al. 2021"] = "Diedrichsen, J., Berlot, E., Mur, M., Schütt, H. H., Shahbazi, M. and Kriegeskorte, "
    .. "N. (2021). Comparing representational geometries using whitened unbiased-distance-matrix similarity. "
    .. "arXiv:2007.02789.",
  ["Efron and Stein 1981"] = "Efron, B. and Stein, C. (1981). The jackknife estimate of variance. The Annals of "
    .. "Statistics 9, 586–596.",
  ["Ekman 1954"] = "Ekman, G. (1954). Dimensions of color vision. Journal of Psychology 38, 467–474.",
  ["Facco et al. 2017"] = "Facco, E., d'Errico, M., Rodriguez, A. and Laio, A. (2017). Estimating the intrinsic "
    .. "dimension of datasets by a minimal neighborhood information. Scientific Reports 7, 12140.",
  ["Fisher 1936"] = "Fisher, R. A. (1936). The use of multiple measurements in taxonomic problems. Annals of Eugenics "
    .. "7, 179–188.",
  ["Freedman and Lane 1983"] = "Freedman, D. and Lane, D. (1983). A nonstochastic interpretation of reported "
    .. "significance levels. Journal of Business & Economic Statistics 1, 292–298.",
  ["Gorman and Sejnowski 1988"] = "Gorman, R. P. and Sejnowski, T. J. (1988). Analysis of hidden units in a layered "
    .. "network trained to classify sonar targets. Neural Networks 1, 75–89.",
  ["Gower 1966"] = "Gower, J. C. (1966). Some distance properties of latent root and vector methods used in "
    .. "multivariate analysis. Biometrika 53, 325–338.",
  ["Gower 1975"] = "Gower, J. C. (1975). Generalized Procrustes analysis. Psychometrika 40, 33–51.",
  ["Harvey et al. 2024"] = "Harvey, S. E., Larsen, B. W. and Williams, A. H. (2024). Duality of Bures and shape "
    .. "distances with implications for comparing neural representations. Proceedings of Machine Learning Research "
    .. "243.",
  ["Haufe et al. 2014"] = "Haufe, S. et al. (2014). On the interpretation of weight vectors of linear models in "
    .. "multivariate neuroimaging. NeuroImage 87, 96–110.",
  ["Haxby et al. 2001"] = "Haxby, J. V., Gobbini, M. I., Furey, M. L., Ishai, A., Schouten, J. L. and Pietrini, P. "
    .. "(2001). Distributed and overlapping representations of faces and objects in ventral temporal cortex. Science "
    .. "293, 2425–2430.",
  ["Hoerl and Kennard 1970"] = "Hoerl, A. E. and Kennard, R. W. (1970). Ridge regression: biased estimation for "
    .. "nonorthogonal problems. Technometrics 12, 55–67.",
  ["Holm 1979"] = "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    .. "Statistics 6, 65–70.",
  ["Hotelling 1933"] = "Hotelling, H. (1933). Analysis of a complex of statistical variables into principal "
    .. "components. Journal of Educational Psychology 24, 417–441.",
  ["Hotelling 1936"] = "Hotelling, H. (1936). Relations between two sets of variates. Biometrika 28, 321–377.",
  ["Hubert and Arabie 1985"] = "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of Classification 2, "
    .. "193–218.",
  ["Huh et al. 2024"] = "Huh, M., Cheung, B., Wang, T. and Isola, P. (2024). Position: the Platonic representation "
    .. "hypothesis. International Conference on Machine Learning, 20617–20642.",
  ["Kendall 1938"] = "Kendall, M. G. (1938). A new measure of rank correlation. Biometrika 30, 81–93.",
  ["Kendall 1945"] = "Kendall, M. G. (1945). The treatment of ties in ranking problems. Biometrika 33, 239–251.",
  ["Khosla and Williams 2024"] = "Khosla, M. and Williams, A. H. (2024). Soft matching distance: a metric on neural "
    .. "representations that captures single-neuron tuning. Proceedings of Machine Learning Research 243.",
  ["Kingma and Ba 2015"] = "Kingma, D. P. and Ba, J. (2015). Adam: a method for stochastic optimization. International"
    .. " Conference on Learning Representations.",
  ["Klabunde et al. 2025"] = "Klabunde, M., Wald, T., Schumacher, T., Maier-Hein, K., Strohmaier, M. and Lemmerich, F. "
    .. "(2025). ReSi: a comprehensive benchmark for representational similarity measures. International Conference on "
    .. "Learning Representations.",
  ["Kornblith et al. 2019"] = "Kornblith, S., Norouzi, M., Lee, H. and Hinton, G. (2019). Similarity of neural network"
    .. " representations revisited. International Conference on Machine Learning, 3519–3529.",
  ["Kriegeskorte and Mur 2012"] = "Kriegeskorte, N. and Mur, M. (2012). Inverse MDS: inferring dissimilarity structure "
    .. "from multiple item arrangements. Frontiers in Psychology 3, 245.",
  ["Kriegeskorte et al. 2006"] = "Kriegeskorte, N., Goebel, R. and Bandettini, P. (2006). Information-based functional "
    .. "brain mapping. Proceedings of the National Academy of Sciences 103, 3863–3868.",
  ["Kriegeskorte et al. 2008"] = "Kriegeskorte, N., Mur, M. and Bandettini, P. A. (2008). Representational similarity "
    .. "analysis: connecting the branches of systems neuroscience. Frontiers in Systems Neuroscience 2, 4.",
  ["Kriegeskorte, Mur, Ruff et al. 2008"] = "Kriegeskorte, N., Mur, M., Ruff, D. A., Kiani, R., Bodurka, J., Esteky, "
    .. "H., Tanaka, K. and Bandettini, P. A. (2008). Matching categorical object representations in inferior temporal "
    .. "cortex of man and monkey. Neuron 60, 1126–1141.",
  ["Kurgan et al. 2001"] = "Kurgan, L. A., Cios, K. J., Tadeusiewicz, R., Ogiela, M. and Goodenday, L. S. (2001). "
    .. "Knowledge discovery approach to automated cardiac SPECT diagnosis. Artificial Intelligence in Medicine 23, "
    .. "149–169.",
  ["Laakso and Cottrell 2000"] = "Laakso, A. and Cottrell, G. (2000). Content and cluster analysis: assessing "
    .. "representational similarity in neural systems. Philosophical Psychology 13, 47–76.",
  ["Ledoit and Wolf 2004"] = "Ledoit, O. and Wolf, M. (2004). A well-conditioned estimator for large-dimensional "
    .. "covariance matrices. Journal of Multivariate Analysis 88, 365–411.",
  ["Mantel 1967"] = "Mantel, N. (1967). The detection of disease clustering and a generalized regression approach. "
    .. "Cancer Research 27, 209–220.",
  ["Maris and Oostenveld 2007"] = "Maris, E. and Oostenveld, R. (2007). Nonparametric statistical testing of EEG- and "
    .. "MEG-data. Journal of Neuroscience Methods 164, 177–190.",
  ["Morcos et al. 2018"] = "Morcos, A. S., Raghu, M. and Bengio, S. (2018). Insights on representational similarity in"
    .. " neural networks with canonical correlation. Advances in Neural Information Processing Systems 31.",
  ["Møller 1993"] = "Møller, M. F. (1993). A scaled conjugate gradient algorithm for fast supervised learning. Neural "
    .. "Networks 6, 525–533.",
  ["Nadeau and Bengio 2003"] = "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine "
    .. "Learning 52, 239–281.",
  ["Neal 2001"] = "Neal, R. M. (2001). Annealed importance sampling. Statistics and Computing 11, 125–139.",
  ["Nichols and Holmes 2002"] = "Nichols, T. E. and Holmes, A. P. (2002). Nonparametric permutation tests for "
    .. "functional neuroimaging: a primer with examples. Human Brain Mapping 15, 1–25.",
  ["Nili et al. 2014"] = "Nili, H., Wingfield, C., Walther, A., Su, L., Marslen-Wilson, W. and Kriegeskorte, N. "
    .. "(2014). A toolbox for representational similarity analysis. PLoS Computational Biology 10, e1003553.",
  ["Nimon et al. 2008"] = "Nimon, K., Lewis, M., Kane, R. and Haynes, R. M. (2008). An R package to compute "
    .. "commonality coefficients in the multiple regression case: an introduction to the package and a practical "
    .. "example. Behavior Research Methods 40, 457–466.",
  ["O'Brien and Opie 2006"] = "O'Brien, G. and Opie, J. (2006). How do connectionist networks compute? Cognitive "
    .. "Processing 7, 30–41.",
  ["Phipson and Smyth 2010"] = "Phipson, B. and Smyth, G. K. (2010). Permutation p-values should never be zero: "
    .. "calculating exact p-values when permutations are randomly drawn. Statistical Applications in Genetics and "
    .. "Molecular Biology 9.",
  ["Raghu et al. 2017"] = "Raghu, M., Gilmer, J., Yosinski, J. and Sohl-Dickstein, J. (2017). SVCCA: singular vector "
    .. "canonical correlation analysis for deep learning dynamics and interpretability. Advances in Neural Information"
    .. " Processing Systems 30.",
  ["Raizada and Connolly 2012"] = "Raizada, R. D. and Connolly, A. C. (2012). What makes different people's "
    .. "representations alike: neural similarity space solves the problem of across-subject fMRI decoding. Journal of "
    .. "Cognitive Neuroscience 24, 868–877.",
  ["Schäfer and Strimmer 2005"] = "Schäfer, J. and Strimmer, K. (2005). A shrinkage approach to large-scale covariance"
    .. " matrix estimation and implications for functional genomics. Statistical Applications in Genetics and "
    .. "Molecular Biology 4, 32.",
  ["Schönemann 1966"] = "Schönemann, P. H. (1966). A generalized solution of the orthogonal Procrustes problem. "
    .. "Psychometrika 31.",
  ["Schrimpf et al. 2018"] = "Schrimpf, M., Kubilius, J., Hong, H., Majaj, N. J., Rajalingham, R. and others (2018). "
    .. "Brain-Score: which artificial neural network for object recognition is most brain-like? bioRxiv 407007.",
  ["Schütt et al. 2023"] = "Schütt, H. H., Kipnis, A. D., Diedrichsen, J. and Kriegeskorte, N. (2023). Statistical "
    .. "inference on representational geometries. eLife 12, e82566.",
  ["Shea 2007"] = "Shea, N. (2007). Content and its vehicles in connectionist systems. Mind & Language 22, 246–269.",
  ["Shi and Ding 2024"] = "Shi, L. and Ding, P. (2024). Asymptotic theory of the quadratic assignment procedure for "
    .. "dyadic data analysis. arXiv:2411.00947.",
  ["Smith and Nichols 2009"] = "Smith, S. M. and Nichols, T. E. (2009). Threshold-free cluster enhancement: "
    .. "addressing problems of smoothing, threshold dependence and localisation in cluster inference. NeuroImage 44, "
    .. "83–98.",
  ["Smouse et al. 1986"] = "Smouse, P. E., Long, J. C. and Sokal, R. R. (1986). Multiple regression and correlation "
    .. "extensions of the Mantel test of matrix correspondence. Systematic Zoology 35, 627–632.",
  ["Song et al. 2012"] = "Song, L., Smola, A., Gretton, A., Bedo, J. and Borgwardt, K. (2012). Feature selection via "
    .. "dependence maximization. Journal of Machine Learning Research 13, 1393–1434.",
  ["Spearman 1904"] = "Spearman, C. (1904). The proof and measurement of association between two things. The American "
    .. "Journal of Psychology 15, 72–101.",
  ["Székely and Rizzo 2014"] = "Székely, G. J. and Rizzo, M. L. (2014). Partial distance correlation with methods for "
    .. "dissimilarities. The Annals of Statistics 42, 2382–2412.",
  ["Székely et al. 2007"] = "Székely, G. J., Rizzo, M. L. and Bakirov, N. K. (2007). Measuring and testing dependence "
    .. "by correlation of distances. The Annals of Statistics 35, 2769–2794.",
  ["Torgerson 1952"] = "Torgerson, W. S. (1952). Multidimensional scaling: I. Theory and method. Psychometrika 17, "
    .. "401–419.",
  ["Townsend 2023"] = "Townsend, A. (2023). Representation in neural networks. MPhil thesis, University of Adelaide.",
  ["Tukey 1958"] = "Tukey, J. W. (1958). Bias and confidence in not-quite large samples. Annals of Mathematical "
    .. "Statistics 29, 614.",
  ["Walther et al. 2016"] = "Walther, A., Nili, H., Ejaz, N., Alink, A., Kriegeskorte, N. and Diedrichsen, J. (2016). "
    .. "Reliability of dissimilarity measures for multi-voxel pattern analysis. NeuroImage 137, 188–200.",
  ["Ward 1963"] = "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of the "
    .. "American Statistical Association 58.",
  ["Werbos 1990"] = "Werbos, P. J. (1990). Backpropagation through time: what it does and how to do it. Proceedings of "
    .. "the IEEE 78, 1550–1560.",
  ["Westfall and Young 1993"] = "Westfall, P. H. and Young, S. S. (1993). Resampling-based multiple testing: examples "
    .. "and methods for p-value adjustment. Wiley.",
  ["Williams et al. 2021"] = "Williams, A. H., Kunz, E., Kornblith, S. and Linderman, S. W. (2021). Generalized shape "
    .. "metrics on neural representations. Advances in Neural Information Processing Systems 34, 4738–4750.",
  ["Yamins et al. 2014"] = "Yamins, D. L. K., Hong, H., Cadieu, C. F., Solomon, E. A., Seibert, D. and DiCarlo, J. J. "
    .. "(2014). Performance-optimized hierarchical models predict neural responses in higher visual cortex. "
    .. "Proceedings of the National Academy of Sciences 111, 8619–8624.",
}
