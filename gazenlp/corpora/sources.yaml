# Every file that the pipelines download. A round `bytes` is approximate.
# `stand_in` is another form of the same corpus, which is read in its place where it is found.

provo:
  title: Provo Corpus
  licence: CC BY 4.0
  citation: &provo "Luke and Christianson 2018, The Provo Corpus: A large eye-tracking corpus with predictability norms, Behavior Research Methods 50"
  folder: gaze
  format: provo
  encoding: mac_roman
  stand_in: {format: table, names: [provo.csv.gz]}
  files:
    - name: Provo_Corpus-Eyetracking_Data.csv
      url: https://osf.io/download/a32be/
      checksum: sha256:38aedcb29bc9171009916eb2bcc2375729f104a2a1005c64a563da94b611b9e7
      bytes: 70000000

provo_fixations:
  title: Provo Corpus, fixations
  licence: CC BY 4.0
  citation: *provo
  folder: gaze
  format: fixations
  encoding: mac_roman
  stand_in: {format: fixations, names: [provo_fixations.csv.gz]}
  files:
    - name: Provo_Corpus-Additional_Eyetracking_Data-Fixation_Report.csv
      url: https://osf.io/download/z3eh6/
      checksum: sha256:0d961a6508ed6caafdb4bc1025c067ecc97a0be07b13d3de0acafb5ef6c4fb7e
      bytes: null

geco:
  title: GECO, English monolingual readers
  licence: none stated
  citation: "Cop, Dirix, Drieghe and Duyck 2017, Presenting GECO, Behavior Research Methods 49"
  folder: gaze
  format: geco
  stand_in: {format: table, names: [geco.csv.gz]}
  files:
    - name: MonolingualReadingData.xlsx
      url: https://expsy.ugent.be/downloads/geco/files/MonolingualReadingData.xlsx
      checksum: null
      bytes: 220000000

ucl:
  title: UCL corpus
  licence: none stated
  citation: "Frank, Fernandez Monsalve, Thompson and Vigliocco 2013, Reading time data for evaluating broad-coverage models of English sentence processing, Behavior Research Methods 45"
  folder: gaze/ucl
  format: ucl
  encoding: cp1252
  stand_in: {format: ucl, names: [eyetracking.RT.txt.gz, eyetracking.fix.txt.gz]}
  files:
    - name: 13428_2012_313_MOESM1_ESM.zip
      url: https://static-content.springer.com/esm/art%3A10.3758%2Fs13428-012-0313-y/MediaObjects/13428_2012_313_MOESM1_ESM.zip
      checksum: md5:77e3c0cacccb0a074a55d23aa8531ca5
      bytes: null

zuco:
  title: ZuCo 1.0, sentiment reading
  licence: CC BY 4.0
  citation: "Hollenstein, Rotsztejn, Troendle, Pedroni, Zhang and Langer 2018, ZuCo, a simultaneous EEG and eye-tracking resource for natural sentence reading, Scientific Data 5"
  page: https://osf.io/q3zws/
  folder: gaze
  format: table
  stand_in: {format: table, names: [zuco.csv.gz]}
  files: []  # tens of GB of MATLAB files; export them as a gaze table

google_eval:
  title: Google sentence compression, evaluation rows
  licence: none stated
  citation: &google "Filippova and Altun 2013, Overcoming the lack of parallel data in sentence compression, EMNLP"
  folder: compression/google
  format: google
  stand_in: {format: table, names: [eval.tokens.tsv.gz]}
  files:
    - name: comp-data.eval.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/comp-data.eval.json.gz
      checksum: sha256:a8d01880fb889a95ab3918b1036b4056da760fb173bfbe9c9a68707d0a44196f
      bytes: 12183133

google_train:
  title: Google sentence compression, training rows
  licence: none stated
  citation: *google
  folder: compression/google
  format: google
  stand_in: {format: normalised, names: [train.normalised.tsv.gz]}
  files:
    - name: sent-comp.train01.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train01.json.gz
      checksum: sha256:248095421694290bb92a2c28e05ffdb7e5e6bd7afcf8838b1167cea6006d5e33
      bytes: 24661983
    - name: sent-comp.train02.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train02.json.gz
      checksum: sha256:2bd1785627feb5425a6c45fc2730f2be09bf38aceff6fd30bbb59f83a8f68f90
      bytes: 24775828
    - name: sent-comp.train03.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train03.json.gz
      checksum: sha256:d7c673d5de5488384dda8e6bf93f304646f876bed803f757106b1dbb7d036684
      bytes: 24726758
    - name: sent-comp.train04.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train04.json.gz
      checksum: sha256:7f8c47ce6a8d635f4af1f9900187fa9122baf4a0fa7294a3042b8980031c8920
      bytes: 24721492
    - name: sent-comp.train05.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train05.json.gz
      checksum: sha256:35b6ab7d8643960bd274ae101d4bfabefbe60f7457a4befb2640c5ae97c690b4
      bytes: 24752435
    - name: sent-comp.train06.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train06.json.gz
      checksum: sha256:109a9a081f08a36abefb1e9c52ab69236d450e6715ecba2b97d08ec7d687e54c
      bytes: 24704732
    - name: sent-comp.train07.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train07.json.gz
      checksum: sha256:5e92b30b2c4689ef672d950bef57ef1af32a1d4e1a57b7024978fefd0d3f0149
      bytes: 24832103
    - name: sent-comp.train08.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train08.json.gz
      checksum: sha256:052e21b8a0ae3a12fc01d7a7463762e316bacc17ebdff4406ed1f7675d16daf8
      bytes: 24793936
    - name: sent-comp.train09.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train09.json.gz
      checksum: sha256:63722d8501736c50a72bb8e4449a738bff9f7103f35112879685df38c715c5ec
      bytes: 24749008
    - name: sent-comp.train10.json.gz
      url: https://raw.githubusercontent.com/google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data/sent-comp.train10.json.gz
      checksum: sha256:a13dc4fb356db0080795facc5ef8e944f4b31bdd79899b439e55a7cfea3b40ef
      bytes: 24751152

broadcast:
  title: Broadcast News compression corpus
  licence: none stated
  citation: "Clarke and Lapata 2008, Global inference for sentence compression: An integer linear programming approach, JAIR 31"
  folder: compression/broadcast
  page: https://www.jamesclarke.net/research/resources
  format: broadcast_jsonl
  stand_in: {format: broadcast_jsonl, names: [broadcast.jsonl.gz]}
  files:  # a pinned copy; the authors' archive has no checksum, and is read by `format: broadcast`
    - name: broadcast.jsonl
      url: https://raw.githubusercontent.com/complementizer/rl-sentence-compression/c319cd03c26bc848426cc440438a7d18927d730b/data/test-data/broadcast.jsonl
      checksum: sha256:595a59a49d41fda16b1a13c7e0b69f9ecc3f3e97b273a2dc2d1d43b6b2cf32e1
      bytes: 555854

quora:
  title: Quora Question Pairs
  licence: Quora's Terms of Service, non-commercial use
  citation: "Iyer, Dandekar and Csernai 2017, First Quora Dataset Release: Question Pairs"
  folder: paraphrase/quora
  format: quora
  stand_in: {format: quora, names: [positives_cased.tsv.gz]}
  files:
    - name: quora_duplicate_questions.tsv
      url: http://qim.fs.quoracdn.net/quora_duplicate_questions.tsv
      checksum: sha256:b3350dbb1d98db1f5abca85d736ba514bf4da253fae53939303d79fe921ec7c8
      bytes: 58176133

cnn_1000:
  title: CNN/Daily Mail, first 1,000 validation articles
  licence: &news the publishers' copyright; research use
  citation: &hermann "Hermann, Kočiský, Grefenstette, Espeholt, Kay, Suleyman and Blunsom 2015, Teaching machines to read and comprehend, NIPS"
  folder: news/cnn_dailymail
  format: articles
  stand_in: {format: articles, names: [validation_first1000.csv.gz]}
  files:
    - name: validation_first1000.csv
      url: https://raw.githubusercontent.com/hillaryke/rag-optimization-cnn-dailymail/03d05440507618d6bec073b46543696e5a47df20/data/collection/cnn_dailymail_validation_subset.csv
      checksum: sha256:fa0a78975e902c7e5bd59506bc5508f848add73bff87fef68670e934a742de67
      bytes: 4090016

cnn_dailymail:
  title: CNN/Daily Mail stories
  licence: *news
  citation: *hermann
  page: https://cs.nyu.edu/~kcho/DMQA/
  folder: news/cnn_dailymail
  format: stories
  files:  # a mirror: the official addresses answer with a confirmation page
    - name: cnn_stories.tgz
      url: https://huggingface.co/datasets/ccdv/cnn_dailymail/resolve/main/cnn_stories.tgz
      checksum: sha256:e8fbc0027e54e0a916abd9c969eb35f708ed1467d7ef4e3b17a56739d65cb200
      bytes: 158577824
    - name: dailymail_stories.tgz
      url: https://huggingface.co/datasets/ccdv/cnn_dailymail/resolve/main/dailymail_stories.tgz
      checksum: sha256:ad69010002210b7c406718248ee66e65868b9f6820f163aa966369878d14147e
      bytes: 375893739

pmb_train:
  title: Parallel Meaning Bank 4.0.0, English gold, training part
  licence: &pmb_licence ODC-BY 1.0; texts under their sources' terms
  citation: &pmb "Abzianidze et al. 2017, The Parallel Meaning Bank, EACL"
  folder: supertags/pmb
  format: pmb
  stand_in: {format: pmb, names: [train.conll.gz]}
  files:
    - name: train.conll
      url: https://raw.githubusercontent.com/RikVN/DRS_parsing/190838f9adea2af616eb76156d2e66c8565a6c6e/parsing/layer_data/4.0.0/en/gold/train.conll
      checksum: sha256:cdbb6035a71112ad1c0e1707b9a16f7180cc78fe6e5d308f9240ec2da22a3f7a
      bytes: 3086378

pmb_dev:
  title: Parallel Meaning Bank 4.0.0, English gold, development part
  licence: *pmb_licence
  citation: *pmb
  folder: supertags/pmb
  format: pmb
  stand_in: {format: pmb, names: [dev.conll.gz]}
  files:
    - name: dev.conll
      url: https://raw.githubusercontent.com/RikVN/DRS_parsing/190838f9adea2af616eb76156d2e66c8565a6c6e/parsing/layer_data/4.0.0/en/gold/dev.conll
      checksum: sha256:ac2abf3c55607a13efea523d258854633b1225d6173031e69bf56023adafc761
      bytes: 454715

sentiment:
  title: Eye-tracking and Sentiment Analysis Dataset II
  licence: none stated
  citation: "Mishra, Kanojia and Bhattacharyya 2016, Predicting readers' sarcasm understandability by modelling gaze behaviour, AAAI"
  folder: sentiment
  format: sentiment
  stand_in: {format: sentiment, names: [text_and_annorations.csv.gz, Fixation_sequence.csv.gz]}
  files:
    - name: text_and_annorations.csv
      url: https://raw.githubusercontent.com/aeye-lab/EMNLP-SyntheticScanpaths-NLU-PretrainedLM/e5ef0025c1c6c4780a3388b2e6941f0de55c8508/data/Eye-Tracking-Sentiment-AnalysisII/text_and_annorations.csv
      checksum: sha256:dffb7d0b72db424dfa7228b1352be17414582fd48405528c3cbe8d84661b2316
      bytes: 178730
    - name: Fixation_sequence.csv
      url: https://raw.githubusercontent.com/aeye-lab/EMNLP-SyntheticScanpaths-NLU-PretrainedLM/e5ef0025c1c6c4780a3388b2e6941f0de55c8508/data/Eye-Tracking-Sentiment-AnalysisII/Fixation_sequence.csv
      checksum: sha256:890dfaad2c00dc1075822c9b336a055e3a688aabd9d94fea78b20a4b90190b57
      bytes: 3292937

schilling:
  title: Schilling corpus
  licence: none stated
  citation: "Schilling, Rayner and Chumbley 1998, Memory & Cognition 26; Reichle, Pollatsek, Fisher and Rayner 1998, Psychological Review 105"
  folder: ezreader
  format: ezreader
  stand_in: {format: ezreader, names: [../../ezreader/SRC98Corpus.txt]}
  files:
    - name: SRC98Corpus.txt
      url: https://raw.githubusercontent.com/nilsheinrich/EZ-Reader/d988c6583b82788c9e9cd1c1d2ea201efd873d01/Data/SRC98Corpus.txt
      checksum: sha256:7921d7816e4929b1e8365078a882a92bce87cf735f9d4e6ac5986d51871e9494
      bytes: 11208

glove:
  title: GloVe vectors, Common Crawl 840B
  licence: PDDL 1.0
  citation: "Pennington, Socher and Manning 2014, GloVe: Global vectors for word representation, EMNLP"
  folder: vectors
  format: glove
  files:
    - name: glove.840B.300d.zip
      url: https://nlp.stanford.edu/data/glove.840B.300d.zip
      checksum: null
      bytes: 2180000000

senna:
  title: SENNA embeddings
  licence: non-commercial use
  citation: "Collobert, Weston, Bottou, Karlen, Kavukcuoglu and Kuksa 2011, Natural language processing (almost) from scratch, JMLR 12"
  page: https://ronan.collobert.com/senna/
  folder: vectors
  format: senna
  stand_in: {format: senna, names: [words.lst, embeddings.txt]}
  files:
    - name: senna-v3.0.tgz
      url: https://ronan.collobert.com/senna/senna-v3.0.tgz
      checksum: null
      bytes: 190000000

# The audit's five tasks. Each lists its training files first.

cwi:
  title: Complex word identification, English
  licence: none stated
  citation: "Yimam, Štajner, Riedl and Biemann 2017, CWIG3G2, IJCNLP; Yimam et al. 2018, A report on the complex word identification shared task 2018, BEA"
  folder: tasks/cwi
  format: cwi
  stand_in:
    format: cwi
    names: [News_Train.tsv.gz, WikiNews_Train.tsv.gz, Wikipedia_Train.tsv.gz,
      News_Test.tsv.gz, WikiNews_Test.tsv.gz, Wikipedia_Test.tsv.gz]
  files:
    - name: News_Train.tsv
      url: https://raw.githubusercontent.com/sheffieldnlp/cwisharedtask2018-teaching/74816aec86e899f6f6a24e9a19d5d50607802d8d/datasets/english/original/News_Train.tsv
      checksum: sha256:0430372b5381af3f1c3815d05441ccadba9db4f093a1d86cce10a77156182e6c
      bytes: 3344549
    - name: WikiNews_Train.tsv
      url: https://raw.githubusercontent.com/sheffieldnlp/cwisharedtask2018-teaching/74816aec86e899f6f6a24e9a19d5d50607802d8d/datasets/english/original/WikiNews_Train.tsv
      checksum: sha256:9b6425cb5bd09c069dde3c46518bea621e3cfb324afaf96e345062d9c192dddb
      bytes: 1795706
    - name: Wikipedia_Train.tsv
      url: https://raw.githubusercontent.com/sheffieldnlp/cwisharedtask2018-teaching/74816aec86e899f6f6a24e9a19d5d50607802d8d/datasets/english/original/Wikipedia_Train.tsv
      checksum: sha256:b8f182e9049e203bd2a9b662b2dcde9dc739c9b7b9331b158d00ebb080d9f6f4
      bytes: 1328710
    - name: News_Test.tsv
      url: https://raw.githubusercontent.com/sheffieldnlp/cwisharedtask2018-teaching/74816aec86e899f6f6a24e9a19d5d50607802d8d/datasets/english/original/News_Test.tsv
      checksum: sha256:3d914c936b1dfd6b63cd0555dfedf8bc8e3314dea1e5e3ea67399061fe7ba156
      bytes: 454855
    - name: WikiNews_Test.tsv
      url: https://raw.githubusercontent.com/sheffieldnlp/cwisharedtask2018-teaching/74816aec86e899f6f6a24e9a19d5d50607802d8d/datasets/english/original/WikiNews_Test.tsv
      checksum: sha256:ebc367b52cec240db5d12347a28a841bbc267e3b1480c073654f4d416ca2beab
      bytes: 296149
    - name: Wikipedia_Test.tsv
      url: https://raw.githubusercontent.com/sheffieldnlp/cwisharedtask2018-teaching/74816aec86e899f6f6a24e9a19d5d50607802d8d/datasets/english/original/Wikipedia_Test.tsv
      checksum: sha256:6bbdce9a3acbc74dd366438ef02ce4b83beb561d5093a611ec79b354124bfb3a
      bytes: 224574

ewt:
  title: Universal Dependencies, English Web Treebank
  licence: CC BY-SA 4.0
  citation: "Silveira et al. 2014, A gold standard dependency corpus for English, LREC"
  folder: tasks/ewt
  format: conll
  stand_in: {format: conll, names: [en_ewt-ud-dev.conllu.gz, en_ewt-ud-test.conllu.gz]}
  files:
    - name: en_ewt-ud-dev.conllu
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-dev.conllu
      checksum: sha256:531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6
      bytes: 1805545
    - name: en_ewt-ud-test.conllu
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-test.conllu
      checksum: sha256:e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd
      bytes: 1804515

wnut17:
  title: WNUT 2017, emerging entities
  licence: CC BY 4.0
  citation: "Derczynski, Nichols, van Erp and Limsopatham 2017, Results of the WNUT2017 shared task on novel and emerging entity recognition, W-NUT"
  folder: tasks/wnut17
  format: conll
  stand_in: {format: conll, names: [wnut17train.conll.gz, emerging.test.annotated.gz]}
  files:
    - name: wnut17train.conll
      url: https://raw.githubusercontent.com/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/wnut17train.conll
      checksum: sha256:731820e13f71af324c6b55a1575ec2ce59fbaa2a0806f8f0400b98d56cd6a7a5
      bytes: 493781
    - name: emerging.test.annotated
      url: https://raw.githubusercontent.com/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/emerging.test.annotated
      checksum: sha256:2aa79b764e56ec9264a1b30fdd9b70195bd00ff400b62edd8f399d5f13c178f0
      bytes: 192425

sst2:
  title: Stanford Sentiment Treebank, two classes
  licence: none stated
  citation: "Socher et al. 2013, Recursive deep models for semantic compositionality over a sentiment treebank, EMNLP"
  folder: tasks/sst2
  format: sst2
  stand_in: {format: sst2, names: [train.tsv.gz, test.tsv.gz]}
  files:
    - name: train.tsv
      url: https://raw.githubusercontent.com/clairett/pytorch-sentiment-classification/457ffd83de90a9d6d472d8ffc31bbffe40a8b236/data/SST2/train.tsv
      checksum: sha256:ec192f833a64da08f475488a77b0d0b47db47acd0f458bd18433fc793b569920
      bytes: 720259
    - name: test.tsv
      url: https://raw.githubusercontent.com/clairett/pytorch-sentiment-classification/457ffd83de90a9d6d472d8ffc31bbffe40a8b236/data/SST2/test.tsv
      checksum: sha256:831169c7e2e429d6026e1bdbb542f33b636e3e596caad9602ebc953c205928b7
      bytes: 188749

cola:
  title: Corpus of Linguistic Acceptability
  licence: none stated
  citation: "Warstadt, Singh and Bowman 2019, Neural network acceptability judgments, TACL 7"
  folder: tasks/cola
  format: cola
  stand_in:
    format: cola
    names: [in_domain_train.tsv.gz, in_domain_dev.tsv.gz, out_of_domain_dev.tsv.gz]
  files:
    - name: in_domain_train.tsv
      url: https://raw.githubusercontent.com/nyu-mll/CoLA-baselines/dd095d3646ed05a315280aaa8ed4ec84ba435b3e/acceptability_corpus/cola_public/raw/in_domain_train.tsv
      checksum: sha256:f320a10f92d3bce6b29152fde322a362eac39238e50d8de0c8815457fdf4fc12
      bytes: 428578
    - name: in_domain_dev.tsv
      url: https://raw.githubusercontent.com/nyu-mll/CoLA-baselines/dd095d3646ed05a315280aaa8ed4ec84ba435b3e/acceptability_corpus/cola_public/raw/in_domain_dev.tsv
      checksum: sha256:77176f6a03faa5a1c4f23c69971fc1bff565931112fb65af47b2d6e24b7f42f7
      bytes: 25957
    - name: out_of_domain_dev.tsv
      url: https://raw.githubusercontent.com/nyu-mll/CoLA-baselines/dd095d3646ed05a315280aaa8ed4ec84ba435b3e/acceptability_corpus/cola_public/raw/out_of_domain_dev.tsv
      checksum: sha256:201b9c57b2a20f1282242eec0ed8995729e3be19c29a46c047b3727338836c05
      bytes: 27754
